package runner

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/metrics"
	"sync/atomic"
	"time"

	"github.com/bqproof/bqproof/internal/dialect"
	"github.com/bqproof/bqproof/internal/sqlerr"
)

// A worker reads orders as gobs. For each it writes one statementMark as each statement begins, then outcomeMark and an outcome.
const (
	statementMark = '.'
	outcomeMark   = '!'
)

type order struct {
	Local Local
	SQL   string
	// Fatal holds why earlier processes died, by the number of the statement that they had begun.
	Fatal map[int]string
}

type outcome struct {
	Reply   Reply
	Failure string
}

func (o outcome) reply(crashed bool) (Reply, error) {
	switch {
	case o.Failure == "":
		return o.Reply, nil
	case crashed:
		return Reply{}, &CrashError{o.Failure}
	}
	return Reply{}, errors.New(o.Failure)
}

// The engine's own limits come well before these, which are for a single step that it cannot interrupt.
const (
	workerMemory   = 3 << 30
	workerPatience = 90 * time.Second
)

// Work is the body of a worker process, and ends with its input.
func Work(input io.Reader, output io.Writer) error {
	orders := make(chan order)
	go func() {
		decoder := gob.NewDecoder(input)
		for {
			var next order
			if decoder.Decode(&next) != nil {
				os.Exit(0) // the parent is gone, and nobody waits for the work under way
			}
			orders <- next
		}
	}()
	var busySince atomic.Int64
	go watch(&busySince)
	dialect.Start()

	for work := range orders {
		begun := 0
		var result outcome
		var err error
		result.Reply, err = work.Local.submit(context.Background(), work.SQL, func() error {
			begun++
			busySince.Store(time.Now().UnixNano())
			if _, err := output.Write([]byte{statementMark}); err != nil {
				return sqlerr.Internalf("%v", err)
			}
			if cause, fatal := work.Fatal[begun]; fatal {
				return sqlerr.Limitf("the statement ended the engine's process: %s", cause)
			}
			return nil
		})
		busySince.Store(0)
		if err != nil {
			result.Failure = err.Error()
		}
		if _, err := output.Write([]byte{outcomeMark}); err != nil {
			return err
		}
		if err := gob.NewEncoder(output).Encode(result); err != nil {
			return err
		}
	}
	return nil
}

// watch ends the process once a statement has taken too much memory or time.
func watch(busySince *atomic.Int64) {
	heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for range time.Tick(50 * time.Millisecond) {
		since := busySince.Load()
		switch metrics.Read(heap); {
		case since == 0:
			continue
		case heap[0].Value.Uint64() > workerMemory:
			fmt.Fprintf(os.Stderr, "it took more than %d GiB of memory\n", workerMemory>>30)
		case time.Since(time.Unix(0, since)) > workerPatience:
			fmt.Fprintf(os.Stderr, "it ran for more than %s\n", workerPatience)
		default:
			continue
		}
		os.Exit(1)
	}
}
