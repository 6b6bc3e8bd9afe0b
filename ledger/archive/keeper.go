package archive

import (
	"context"
	"errors"
	"sync"
	"time"
)

const (
	keepEvery = time.Second

	// partialLife is how long a partial tile outlives the first checkpoint that
	// has the full one, for readers that still hold an earlier checkpoint.
	partialLife = time.Minute

	// maxUnindexed bounds the memory of an index whose entries are flushed long
	// before they are published, as in a mirror's first run. Only a crash in that
	// time then costs a new index.
	maxUnindexed = 1 << 20
)

// The keeper does in the background what no caller should wait for.
type keeper struct {
	life context.Context
	end  context.CancelFunc
	jobs sync.WaitGroup

	mu       sync.Mutex
	complete bool   // whether the folder was searched for missing tiles
	marks    []mark // oldest first
	pruned   int64
}

// A mark says that a size was published by some time.
type mark struct {
	at   time.Time
	size int64
}

func (a *Archive) startKeeper(ctx context.Context) {
	k := &a.keeper
	k.life, k.end = context.WithCancel(context.WithoutCancel(ctx))
	k.jobs.Go(func() { a.repeat("cannot commit the index", a.commitIndex) })
	k.jobs.Go(func() { a.repeat("cannot tidy the log's folder", func() error { return a.Tidy(k.life) }) })
}

func (a *Archive) stopKeeper() {
	a.keeper.end()
	a.keeper.jobs.Wait()
}

// repeat runs a job until the archive is closed, and complains once for each run of failures.
func (a *Archive) repeat(complaint string, job func() error) {
	ticker := time.NewTicker(keepEvery)
	defer ticker.Stop()
	for failing := false; ; {
		select {
		case <-a.keeper.life.Done():
			return
		case <-ticker.C:
		}
		err := job()
		if err != nil && !failing && a.keeper.life.Err() == nil {
			a.log.Error(complaint, "error", err)
		}
		failing = err != nil
	}
}

func (a *Archive) commitIndex() error {
	return a.index.Commit(max(a.Checkpoint().Size, a.Tree().Head().N-maxUnindexed))
}

// Tidy deletes the partial tiles that are no longer needed, and its first call
// writes again the tiles that are missing. An archive calls it every second, so
// only one that is open for less than that needs another call.
func (a *Archive) Tidy(ctx context.Context) error {
	k := &a.keeper
	k.mu.Lock()
	defer k.mu.Unlock()

	var err error
	if !k.complete {
		err = a.Tree().Complete(ctx)
		k.complete = ctx.Err() == nil
	}
	size := a.Checkpoint().Size
	if len(k.marks) == 0 || k.marks[len(k.marks)-1].size < size {
		k.marks = append(k.marks, mark{time.Now(), size})
	}
	due := k.pruned
	for len(k.marks) > 0 && time.Since(k.marks[0].at) >= partialLife {
		due, k.marks = k.marks[0].size, k.marks[1:]
	}
	pruneErr := a.writer.Prune(ctx, k.pruned, due)
	if pruneErr == nil {
		k.pruned = due
	}
	return errors.Join(err, pruneErr)
}
