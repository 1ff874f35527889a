package cli

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"
)

// isTerminal reports whether a stream is a terminal that understands escape sequences.
func isTerminal(stream io.Writer) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

func wantsColour(stream io.Writer) bool { return isTerminal(stream) && os.Getenv("NO_COLOR") == "" }

// progressTick is how often a line of progress is redrawn. Work that is over sooner shows none.
const progressTick = 250 * time.Millisecond

// showProgress keeps one line on a terminal that says what is being done, and for how long. The result erases it.
func showProgress(stream io.Writer, doing string) (erase func()) {
	if !isTerminal(stream) {
		return func() {}
	}
	const restartLine = "\r\x1b[K"
	started, ticker, done := time.Now(), time.NewTicker(progressTick), make(chan struct{})
	go func() {
		for {
			select {
			case <-ticker.C:
				fmt.Fprintf(stream, "%s%s (%.1fs)", restartLine, doing, time.Since(started).Seconds())
			case <-done:
				return
			}
		}
	}()
	return func() {
		ticker.Stop()
		done <- struct{}{}
		fmt.Fprint(stream, restartLine)
	}
}
