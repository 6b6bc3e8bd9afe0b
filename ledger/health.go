package ledger

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/shirou/gopsutil/v4/disk"

	"github.com/rollbook/rollbook/ledger/internal/faults"
)

const (
	// mostBacklog is how many entries may be durable in the stream and not yet in tiles.
	mostBacklog = 1 << 16

	// mostReserve is the free space below which commands are refused, or a
	// reserveShare of a disk that is small. NATS does not say when its disk is
	// full, so it must never get there; the ledger's own entries use what is left.
	mostReserve  = 128 << 20
	reserveShare = 8

	checkSpaceEvery = 200 * time.Millisecond
)

// Ready returns why the ledger cannot take commands, or nil if it can.
func (l *Ledger) Ready() error {
	if err := l.obstacle(l.role.get()); err != nil {
		return l.advise(err)
	}
	if !l.config.NATS.IsConnected() {
		return errors.New("the ledger is not connected to NATS")
	}
	return nil
}

func (l *Ledger) obstacle(r role) error {
	switch {
	case l.space.get() != nil:
		return l.space.get()
	case r.absent != nil:
		return r.absent
	case r.sequencer == nil || l.archive.Backlog() <= mostBacklog:
		return nil
	case l.stuck.get() != nil:
		return l.stuck.get()
	default:
		return errBehind
	}
}

var (
	errBehind    = errors.New("the ledger is catching up on its tiles")
	errNoRoom    = errors.New("the ledger's disk is nearly full")
	errNoWriting = errors.New("the ledger cannot write just now")
)

// awaitWriter returns where commands go, or an error that game servers may see.
func (l *Ledger) awaitWriter(ctx context.Context) (role, error) {
	var giveUp <-chan time.Time
	for {
		r, replaced := l.role.watch()
		err := l.obstacle(r)
		switch {
		case err == nil:
			return r, nil
		case errors.Is(err, errNoRoom):
			return r, errNoRoom
		case giveUp == nil:
			giveUp = time.After(writerWait)
		}
		select {
		case <-replaced:
		case <-time.After(signEvery / 10):
		case <-giveUp:
			return r, errNoWriting
		case <-ctx.Done():
			return r, errNoWriting
		}
	}
}

// Warnings says what is wrong with a ledger that takes commands all the same.
func (l *Ledger) Warnings() []string {
	var warnings []string
	if _, err := l.time.roundFor(l.time.now()); err != nil {
		warnings = append(warnings, fmt.Sprintf("%v, so a contribution that would name a round is refused", err))
	}
	if l.Writing() && l.unwitnessed.Load() {
		warnings = append(warnings, "the witnesses' quorum is not met, so new games will not be graded proven")
	}
	if err := l.stuck.get(); l.Writing() && err != nil {
		warnings = append(warnings, err.Error())
	}
	if err := l.rot.get(); err != nil {
		warnings = append(warnings, l.advise(err).Error())
	}
	return warnings
}

func (l *Ledger) watchSpace(ctx context.Context) {
	failure := l.trouble("finding room on the disk")
	for await(ctx, time.After(checkSpaceEvery)) {
		err := l.checkSpace()
		l.space.set(err)
		failure.note(ctx, err)
	}
}

func (l *Ledger) checkSpace() error {
	err := faults.Do("disk.space", func() error {
		usage, err := disk.Usage(l.config.Dir.Path())
		if err != nil {
			return nil //nolint:nilerr // A disk that cannot say is not known to be full.
		}
		l.metrics.freeBytes.Set(float64(usage.Free))
		if reserve := min(mostReserve, usage.Total/reserveShare); usage.Free < reserve {
			return fmt.Errorf("%d MB are free, and it needs %d", usage.Free>>20, reserve>>20)
		}
		return nil
	})
	if err != nil {
		return fmt.Errorf("%w: %w", errNoRoom, err)
	}
	return nil
}
