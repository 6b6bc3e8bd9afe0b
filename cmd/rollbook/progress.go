package main

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// A job shows no progress until it has run for a while. On a terminal it then
// draws a bar; elsewhere it writes a line now and then.
const (
	barAfter  = 500 * time.Millisecond
	lineEvery = 5 * time.Second
)

// A progress shows on standard error how many entries a job has gone through.
// It is safe for concurrent use.
type progress struct {
	verb     string
	terminal bool

	mu  sync.Mutex
	due time.Time // zero between jobs
	bar *progressbar.ProgressBar
}

// newProgress takes a word such as "auditing".
func newProgress(verb string) *progress {
	return &progress{verb: verb, terminal: term.IsTerminal(int(os.Stderr.Fd())) && os.Getenv("TERM") != "dumb"}
}

// update shows that done of total entries are through. Reaching total ends the
// job, and a later call starts another, as when a log is followed.
func (p *progress) update(done, total int64) {
	if done >= total {
		p.close()
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	switch now := time.Now(); {
	case p.due.IsZero() && p.terminal:
		p.due = now.Add(barAfter)
	case p.due.IsZero():
		p.due = now.Add(lineEvery)
	case now.Before(p.due):
	case p.terminal:
		p.draw(done, total)
	default:
		fmt.Fprintf(os.Stderr, "%s: %d of %d entries (%d%%)\n", p.verb, done, total, 100*done/total)
		p.due = now.Add(lineEvery)
	}
}

func (p *progress) draw(done, total int64) {
	if p.bar == nil {
		p.bar = progressbar.NewOptions64(total,
			progressbar.OptionSetWriter(os.Stderr),
			progressbar.OptionSetDescription(p.verb),
			progressbar.OptionShowCount(),
			progressbar.OptionThrottle(100*time.Millisecond),
		)
	}
	if p.bar.GetMax64() != total {
		p.bar.ChangeMax64(total)
	}
	_ = p.bar.Set64(done) // a terminal that is gone does not stop the job
}

// close takes the bar off the screen, so that other output can follow.
func (p *progress) close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.bar != nil {
		_ = p.bar.Clear()
	}
	p.bar, p.due = nil, time.Time{}
}
