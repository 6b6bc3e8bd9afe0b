package roster

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/rollbook/rollbook/ledger/datadir"
)

// interval is how often a running ledger looks at its file and its cluster's bucket.
const interval = 100 * time.Millisecond

// A Roster is a running ledger's view of who may come in. It is safe for concurrent use.
type Roster struct {
	dir    *datadir.Dir
	bucket atomic.Pointer[bucket] // nil outside a cluster

	mu   sync.Mutex // orders the replacements of view
	view atomic.Pointer[view]
}

type view struct {
	*book
	welcome map[string]bool // by server: false if all its tokens are revoked
}

// Open reads the roster of a data folder.
func Open(dir *datadir.Dir) (*Roster, error) {
	b, err := load(dir)
	if err != nil {
		return nil, err
	}
	r := &Roster{dir: dir}
	r.view.Store(&view{book: newBook()})
	r.absorb(b)
	return r, nil
}

// absorb merges b into the view, which stays the same object if that changes nothing.
func (r *Roster) absorb(b *book) {
	r.mu.Lock()
	defer r.mu.Unlock()
	held := r.view.Load().book
	next := &view{merge(held, b), map[string]bool{}}
	if next.equal(held) {
		return
	}
	for _, g := range next.Tokens {
		next.welcome[g.Server] = next.welcome[g.Server] || !g.Revoked
	}
	r.view.Store(next)
}

// Admit returns the server that a token stands for, unless it is unknown or revoked.
func (r *Roster) Admit(token string) (Server, bool) {
	hash := sha256.Sum256([]byte(token))
	v := r.view.Load()
	g, known := v.Tokens[hash]
	if shared := r.bucket.Load(); !known && shared != nil { // it may just have been added on another machine
		if theirs, err := shared.get(); err == nil {
			r.absorb(theirs.book)
		}
		v = r.view.Load()
		g, known = v.Tokens[hash]
	}
	if !known || g.Revoked {
		return Server{}, false
	}
	return v.server(g.Server), true
}

// Named returns the server that NATS vouches for, unless it has had tokens and all are revoked.
func (r *Roster) Named(name string) (Server, bool) {
	v := r.view.Load()
	welcome, known := v.welcome[name]
	return v.server(name), IsName(name) && (welcome || !known)
}

// Follow keeps r up to date until ctx ends. After a change it calls changed, and
// only then confirms the change to [Await].
func (r *Roster) Follow(ctx context.Context, log *slog.Logger, changed func()) {
	f := follower{Roster: r, changed: changed}
	tick := time.NewTicker(interval)
	defer tick.Stop()
	for failures := 0; ; {
		if err := f.sync(ctx); err == nil {
			failures = 0
		} else if failures++; failures == 3 { // fewer may be two processes that wrote at once
			log.Warn("cannot bring the tokens up to date; those already known still hold", "error", err)
		}
		select {
		case <-ctx.Done():
			return
		case <-tick.C:
		}
	}
}

type follower struct {
	*Roster
	changed func()
	told    *book  // the view at the last call of changed
	text    []byte // the file, when it was last parsed
	file    *book
}

func (f *follower) sync(ctx context.Context) error {
	text, err := read(f.dir)
	if err == nil && (f.file == nil || !bytes.Equal(text, f.text)) {
		var file *book
		if file, err = load(f.dir); err == nil {
			f.text, f.file = text, file
			f.absorb(file)
		}
	}
	f.tell()
	// A damaged file does not keep out what the cluster has revoked.
	shared := f.bucket.Load()
	if shared != nil {
		err = errors.Join(err, f.exchange(ctx, shared))
	}
	if err != nil || !f.file.Pending && f.file.Shared == (shared != nil) && f.file.equal(f.told) {
		return err
	}
	return edit(f.dir, func(b *book) error {
		all := merge(b, f.told)
		all.Pending, all.Shared = !all.equal(f.told), shared != nil // there may have been another edit meanwhile
		*b = *all
		return nil
	})
}

func (f *follower) tell() {
	if now := f.view.Load().book; now != f.told {
		f.told = now
		f.changed()
	}
}

// exchange returns nil once the bucket holds all that changed was called for.
func (f *follower) exchange(ctx context.Context, shared *bucket) error {
	theirs, err := shared.get()
	if err != nil {
		return err
	}
	f.absorb(theirs.book)
	if f.tell(); f.told.equal(theirs.book) {
		return nil
	}
	return shared.replace(ctx, theirs.revision, f.told)
}
