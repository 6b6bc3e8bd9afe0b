package datadir

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gofrs/flock"
)

const lockFile = "lock"

// Lock takes the folder for this process, until unlock is called or the process
// dies. It fails if another has it.
func (d *Dir) Lock() (unlock func(), err error) {
	// The wait outlasts a glance by Locked.
	ctx, cancel := context.WithTimeout(context.Background(), 300*time.Millisecond)
	defer cancel()
	lock := d.flock()
	if _, err = lock.TryLockContext(ctx, 10*time.Millisecond); errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another rollbook is using %s: stop it first; each process of a cluster needs a folder of its own", d)
	} else if err != nil {
		return nil, fmt.Errorf("cannot lock %s: %w", d, err)
	}
	return func() { _ = lock.Close() }, nil
}

// Locked reports whether a process has taken the folder with [Dir.Lock].
func (d *Dir) Locked() bool {
	lock := d.flock()
	defer lock.Close()
	free, err := lock.TryRLock()
	return err == nil && !free
}

// The file is readable by all, so that a command run by root does not shut the ledger's user out.
func (d *Dir) flock() *flock.Flock { return flock.New(d.Path(lockFile), flock.SetPermissions(0o644)) }
