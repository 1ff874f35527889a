package server

import (
	"errors"
	"net/http"
	"strconv"
)

// number reads a parameter of the URL that is a count.
func number(r *http.Request, name string, absent int64) (int64, error) {
	text := r.URL.Query().Get(name)
	if text == "" {
		return absent, nil
	}
	count, err := strconv.ParseInt(text, 10, 64)
	if err != nil || count < 0 {
		return 0, invalid("Invalid value for %s: %q", name, text)
	}
	return count, nil
}

// A window is the part of a list that a request asks for.
type window struct{ start, size int64 }

// maxPageItems is the most that one page holds, whatever is asked.
const maxPageItems = 100_000

func windowOf(r *http.Request) (window, error) {
	index, indexErr := number(r, "startIndex", 0)
	start, tokenErr := number(r, "pageToken", index)
	size, sizeErr := number(r, "maxResults", maxPageItems)
	return window{start, size}, errors.Join(indexErr, tokenErr, sizeErr)
}

// cut returns the items in the window, and the token of the next page, if there is one.
func cut[T any](items []T, w window) (page []T, token string) {
	start := min(w.start, int64(len(items)))
	end := min(start+min(w.size, maxPageItems), int64(len(items)))
	if end < int64(len(items)) {
		token = strconv.FormatInt(end, 10)
	}
	return items[start:end], token
}

// listPage describes the items of the page that a request asks for.
func listPage[T, R any](r *http.Request, items []T, describe func(T) R) (page []R, token string, err error) {
	w, err := windowOf(r)
	items, token = cut(items, w)
	for _, item := range items {
		page = append(page, describe(item))
	}
	return page, token, err
}
