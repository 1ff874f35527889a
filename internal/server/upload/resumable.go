package upload

import (
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/bqproof/bqproof/internal/base/lazy"
	"github.com/bqproof/bqproof/internal/server/wire"
)

const idParameter = "upload_id"

// Past these, the resumable upload that was used longest ago is forgotten.
const (
	maxRemembered = 1000
	maxHeldBytes  = 4 * MaxBytes
)

// unknown is the size of a file that its client has not told yet.
const unknown = -1

// A resumable upload has its file sent in chunks.
type resumable struct {
	id   string
	held atomic.Int64 // bytes

	mutex    sync.Mutex
	resource wire.Object
	file     []byte
	size     int64
	// A client that lost the answer to its last chunk asks for it again.
	finished bool
	answer   any
	err      error
}

func (h *Handler) begin(w http.ResponseWriter, r *http.Request, body io.Reader) error {
	resource, err := wire.ReadObject(body)
	if err != nil {
		return err
	}
	upload := &resumable{id: rand.Text(), resource: resource, size: number(r.Header.Get("X-Upload-Content-Length"))}
	if upload.size > MaxBytes {
		return errTooLarge
	}
	h.mutex.Lock()
	h.remember(upload)
	h.mutex.Unlock()
	query := r.URL.Query()
	query.Set(idParameter, upload.id)
	w.Header().Set("Location", (&url.URL{Scheme: "http", Host: r.Host, Path: r.URL.Path, RawQuery: query.Encode()}).String())
	return nil
}

// remember needs the mutex.
func (h *Handler) remember(upload *resumable) {
	h.recent = append(h.recent, upload)
	var held int64
	for i, each := range slices.Backward(h.recent) {
		held += each.held.Load()
		if held > maxHeldBytes || len(h.recent)-i > maxRemembered {
			h.recent = slices.Delete(h.recent, 0, i+1)
			return
		}
	}
}

// find returns nil if there is no such upload.
func (h *Handler) find(id string, forget bool) *resumable {
	h.mutex.Lock()
	defer h.mutex.Unlock()
	at := slices.IndexFunc(h.recent, func(each *resumable) bool { return each.id == id })
	if at < 0 {
		return nil
	}
	found := h.recent[at]
	h.recent = slices.Delete(h.recent, at, at+1)
	if !forget {
		h.remember(found)
	}
	return found
}

// resume answers a chunk, a question about what has arrived, or a cancellation.
func (h *Handler) resume(w http.ResponseWriter, r *http.Request, body io.Reader) error {
	const statusCancelled = 499
	id, cancels := r.URL.Query().Get(idParameter), r.Method == http.MethodDelete
	upload := h.find(id, cancels)
	switch {
	case upload == nil:
		return wire.Errorf(http.StatusNotFound, "notFound", "Not found: Upload %s", id)
	case cancels:
		return wire.Errorf(statusCancelled, "clientClosedRequest", "The upload was cancelled")
	}
	chunk, err := readFile(body)
	if err != nil {
		return err
	}
	upload.mutex.Lock()
	defer upload.mutex.Unlock()
	if !upload.finished {
		if err := upload.add(r.Header.Get("Content-Range"), chunk); err != nil {
			return err
		}
		if int64(len(upload.file)) != upload.size {
			askForMore(w, r, len(upload.file))
			return nil
		}
		upload.answer, upload.err = h.Receive(r, upload.resource, upload.file)
		upload.finished, upload.resource, upload.file = true, nil, nil
		upload.held.Store(0)
	}
	if upload.err == nil {
		wire.WriteJSON(w, http.StatusOK, upload.answer)
	}
	return upload.err
}

// contentRange lets a range end at -1, as Python's client has it for an empty file.
var contentRange = lazy.Regexp(`^bytes (?:\*|(\d{1,18})-(-1|\d{1,18}))/(\*|\d{1,18})$`)

// add takes a chunk, which may repeat bytes that have arrived. Without a header, it is the whole file.
func (u *resumable) add(header string, chunk []byte) error {
	have, length := int64(len(u.file)), int64(len(chunk))
	start, end, size := int64(0), length, length
	if header != "" {
		parts := contentRange().FindStringSubmatch(header)
		if parts == nil {
			return wire.Invalid("Invalid Content-Range: %q", header)
		}
		start, end, size = max(0, number(parts[1])), number(parts[2])+1, number(parts[3])
	}
	if size == unknown {
		size = u.size
	}
	switch {
	case max(end, size) > MaxBytes:
		return errTooLarge
	case end-start != length:
		return wire.Invalid("The Content-Range %q does not match the %d bytes that were sent", header, length)
	case start > have:
		return wire.Invalid("The chunk starts at byte %d, but only %d bytes have arrived", start, have)
	case u.size != unknown && size != u.size, size != unknown && max(have, end) > size:
		return wire.Invalid("The Content-Range %q does not match the size of the file", header)
	}
	if end > have {
		u.file = append(u.file, chunk[have-start:]...)
	}
	u.size = size
	u.held.Store(int64(len(u.file)))
	return nil
}

// number returns unknown for anything but a count.
func number(text string) int64 {
	n, err := strconv.ParseInt(text, 10, 64)
	if err != nil || n < 0 {
		return unknown
	}
	return n
}

func askForMore(w http.ResponseWriter, r *http.Request, have int) {
	if have > 0 {
		w.Header().Set("Range", fmt.Sprintf("bytes=0-%d", have-1))
	}
	if r.Header.Get("X-GUploader-No-308") == "yes" { // Go's client, whose transport would follow a redirect.
		w.Header().Set("X-Http-Status-Code-Override", "308")
		return
	}
	w.WriteHeader(http.StatusPermanentRedirect)
}
