package index

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/internal/faults"
)

// What is committed is saved to files after so many entries, or so long a time.
// That bounds what a start after a crash has to index again.
const (
	saveEntries = 1 << 18
	saveAfter   = 5 * time.Second
	saveWait    = 10 * time.Second // at most, on closing: on a full disk Pebble tries for ever
)

// A disk is the part of the index that is in Pebble. It heals itself.
type disk struct {
	dir    string
	source Source
	log    *slog.Logger
	life   context.Context // of a rebuild, which no one caller may end
	end    context.CancelFunc

	running atomic.Bool // between its opening and its closing, neither of which waits for room

	mu     sync.RWMutex // held for writing to replace db
	db     *pebble.DB   // nil after a rebuild that failed
	damage atomic.Pointer[error]
	size   atomic.Int64 // the entries that db must cover

	saved   int64 // these two belong to the caller of store and maintain
	savedAt time.Time
}

func openDisk(ctx context.Context, dir string, size int64, source Source, log *slog.Logger) (*disk, error) {
	d := &disk{dir: dir, source: source, log: log, savedAt: time.Now()}
	d.size.Store(size)
	from, err := d.resume(ctx)
	if err == nil {
		d.saved = from
		err = d.fill(ctx, from)
	} else if ctx.Err() == nil && !errors.Is(err, errUnusable) {
		err = d.rebuild(ctx, err)
	}
	if err != nil {
		d.drop()
		return nil, fmt.Errorf("index %s: %w", dir, err)
	}
	d.life, d.end = context.WithCancel(context.WithoutCancel(ctx))
	d.running.Store(true)
	return d, nil
}

// errUnusable marks a failure that a new index would not help.
var errUnusable = errors.New("cannot read the log")

// resume opens what is there, and returns how far it goes.
func (d *disk) resume(ctx context.Context) (size int64, err error) {
	if d.db, err = d.openPebble(); err != nil {
		return 0, err
	}
	stamp, ok, err := get(d.db, key(stampTable))
	if err != nil {
		return 0, err
	}
	if !ok {
		return 0, d.mustBeEmpty()
	}
	if len(stamp) != len(key(format, 0))+len(events.Hash{}) || stamp[0] != format {
		return 0, errors.New("it is of another version")
	}
	size, last := number(stamp, 0), events.Hash(stamp[len(key(format, 0)):])
	if size < 1 || size > d.size.Load() {
		return 0, fmt.Errorf("it has %d entries, and the log %d", size, d.size.Load())
	}
	var ours bool
	err = d.source(ctx, size-1, size, func(entries []*events.Entry) error {
		ours = entries[0].Hash == last // which binds all entries before it too
		return nil
	})
	switch {
	case err != nil:
		return 0, fmt.Errorf("%w: %w", errUnusable, err)
	case !ours:
		return 0, errors.New("it is of another log")
	}
	return size, nil
}

func (d *disk) mustBeEmpty() error {
	return iterate(d.db, nil, func(it *pebble.Iterator) error {
		if it.First() {
			return errors.New("it has no stamp")
		}
		return it.Error()
	})
}

// rebuild needs the lock for writing.
func (d *disk) rebuild(ctx context.Context, cause error) (err error) {
	d.log.Warn("building the index again", "folder", d.dir, "entries", d.size.Load(), "cause", cause)
	d.drop()
	d.damage.Store(nil)
	if err = os.RemoveAll(d.dir); err == nil {
		d.db, err = d.openPebble()
	}
	if err == nil {
		err = d.fill(ctx, 0)
	}
	if err != nil {
		d.drop()
	}
	return err
}

func (d *disk) drop() {
	if d.db != nil {
		_ = d.db.Close() // nothing in it is needed
		d.db = nil
	}
}

// fill indexes the source's entries from an index on.
func (d *disk) fill(ctx context.Context, from int64) error {
	s, size := newStretch(from), d.size.Load()
	if size-from > 2*saveEntries {
		d.log.Info("indexing the log", "entries", size-from)
	}
	return d.source(ctx, from, size, func(entries []*events.Entry) error {
		if s.add(entries); !s.full() && s.to < size {
			return nil
		}
		err := apply(d.db, s)
		s = newStretch(s.to)
		return err
	})
}

// apply may be repeated, since it only sets and deletes keys.
func apply(db *pebble.DB, s *stretch) error {
	batch := db.NewBatch()
	defer batch.Close()
	s.write(batch)
	return faults.Do("index commit", func() error { return batch.Commit(pebble.NoSync) })
}

// use runs op on the database, and again on a new one if that shows damage.
func (d *disk) use(op func(*pebble.DB) error) error {
	db, err := d.try(op)
	if !isDamage(err) {
		return err
	}
	if err := d.replace(db, err); err != nil {
		return err
	}
	_, err = d.try(op)
	return err
}

func (d *disk) try(op func(*pebble.DB) error) (*pebble.DB, error) {
	d.mu.RLock()
	defer d.mu.RUnlock()
	switch damage := d.damage.Load(); {
	case d.life.Err() != nil:
		return nil, ErrClosed
	case d.db == nil:
		return nil, pebble.ErrCorruption
	case damage != nil:
		return d.db, *damage
	}
	return d.db, op(d.db)
}

func (d *disk) replace(damaged *pebble.DB, cause error) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.db != damaged || d.life.Err() != nil {
		return nil // another caller came first
	}
	if err := d.rebuild(d.life, cause); err != nil {
		return fmt.Errorf("index %s is damaged, and cannot be built again: %w", d.dir, err)
	}
	return nil
}

func (d *disk) scan(table byte, op func(*pebble.Iterator) error) error {
	return d.use(func(db *pebble.DB) error { return iterate(db, within(table), op) })
}

func iterate(db *pebble.DB, bounds *pebble.IterOptions, op func(*pebble.Iterator) error) error {
	it, err := db.NewIter(bounds)
	if err != nil {
		return err
	}
	return errors.Join(op(it), it.Close())
}

func (d *disk) store(s *stretch) error {
	return d.use(func(db *pebble.DB) error {
		err := apply(db, s)
		if err == nil {
			d.size.Store(s.to)
		}
		return err
	})
}

// maintain starts to save what was stored, if that is due.
func (d *disk) maintain() error {
	return d.use(func(db *pebble.DB) error {
		size := d.size.Load()
		if size == d.saved || size-d.saved < saveEntries && time.Since(d.savedAt) < saveAfter {
			return nil
		}
		_, err := save(db)
		if err == nil {
			d.saved, d.savedAt = size, time.Now()
		}
		return err
	})
}

func save(db *pebble.DB) (done <-chan struct{}, err error) {
	err = faults.Do("index save", func() error {
		done, err = db.AsyncFlush()
		return err
	})
	return done, err
}

func (d *disk) close() error {
	d.end()
	d.running.Store(false)
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.db == nil {
		return nil
	}
	db := d.db
	d.db = nil
	if d.damage.Load() != nil {
		return errors.Join(db.Close(), os.RemoveAll(d.dir))
	}
	done, err := save(db)
	if err == nil {
		select {
		case <-done:
		case <-time.After(saveWait):
		}
	}
	return errors.Join(err, db.Close())
}
