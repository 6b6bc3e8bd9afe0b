package mirror

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/internal/durable"
	"github.com/rollbook/rollbook/ledger/tiles"
)

const (
	// A log may show a checkpoint a moment before its cosignatures have come.
	quorumTries = 4
	quorumPause = 150 * time.Millisecond

	policyEvery = 10 * time.Minute
	maxPause    = time.Minute // between tries at a source that fails
)

// Sync brings the copy up to the source's checkpoint. After an error the folder
// shows what it showed before, and a later call goes on from where this one got.
//
// The error for a fault of the log, or for a wrong file at the source, wraps an
// [*events.Fault]. That for a fork is a [*ForkError]. A failed game is no error.
func (m *Mirror) Sync(ctx context.Context) (Status, error) {
	if m.audit == nil {
		if err := m.resumeAudit(ctx); err != nil {
			return Status{}, err
		}
	}
	seen, err := m.look(ctx)
	if err != nil {
		return Status{}, err
	}
	before, held := m.archive.Checkpoint(), m.audit.Checkpoint()
	m.target = m.aimAt(seen)
	if err := m.checkFork(ctx, held, seen); err != nil {
		return Status{}, err
	}

	status := Status{SourceSize: seen.Size, Behind: seen.Size < held.Size}
	switch {
	case status.Behind && held.Size > before.Size:
		return Status{}, fmt.Errorf("%v had %d entries, and has gone back to %d before they were fetched; try again later", m.config.Source, held.Size, seen.Size)
	case status.Behind, seen.Size == before.Size && !m.improves(seen, before):
		seen = before
	}
	if status.Report, err = m.fetch(ctx, seen); err != nil {
		return Status{}, err
	}
	if err := m.archive.Publish(ctx, seen, status.Quorum); err != nil {
		return Status{}, err
	}
	status.Added = seen.Size - before.Size
	m.keepHouse(ctx)
	return status, nil
}

// look returns the source's checkpoint. Its signature is checked here if the
// log's key is known, and else by the audit, which finds that key.
func (m *Mirror) look(ctx context.Context) (trust.Checkpoint, error) {
	if err := m.learnKey(); err != nil {
		return trust.Checkpoint{}, err
	}
	for try := 1; ; try++ {
		c, err := m.fetchCheckpoint(ctx)
		if err != nil || try == quorumTries || m.hasQuorum(c) {
			return c, err
		}
		select {
		case <-time.After(quorumPause):
		case <-ctx.Done():
			return c, ctx.Err()
		}
	}
}

func (m *Mirror) fetchCheckpoint(ctx context.Context) (trust.Checkpoint, error) {
	note, err := m.config.Source.Checkpoint(ctx)
	if err != nil {
		return trust.Checkpoint{}, err
	}
	c, err := trust.Peek(note)
	if err == nil && m.key != nil {
		if c.Origin != m.key.Origin() {
			return c, fmt.Errorf("%w: %s holds %s, and %v is %+.130q; give each log a folder of its own",
				audit.ErrOtherLog, m.config.Dir, m.key.Origin(), m.config.Source, c.Origin)
		}
		c, err = m.key.Open(note)
	}
	if err != nil {
		return c, fmt.Errorf("%v: %w", m.config.Source, err)
	}
	return c, nil
}

func (m *Mirror) hasQuorum(c trust.Checkpoint) bool {
	met, _ := m.config.Trust.Policy.Quorum(c)
	return met
}

// improves reports whether seen is as well cosigned as held, which is of the same tree.
func (m *Mirror) improves(seen, held trust.Checkpoint) bool {
	if met := m.hasQuorum(seen); met != m.hasQuorum(held) {
		return met
	}
	return len(seen.Note) >= len(held.Note)
}

// keepHouse does what may fail with no harm to the copy.
func (m *Mirror) keepHouse(ctx context.Context) {
	if time.Since(m.savedAt) > saveEvery {
		m.saveAudit()
	}
	if time.Since(m.policyAt) > policyEvery {
		m.policyAt = time.Now()
		if err := m.copyPolicy(ctx); err != nil && ctx.Err() == nil {
			m.config.Log.Warn("the source's policy is not copied", "error", err)
		}
	}
	if err := m.archive.Tidy(ctx); err != nil && ctx.Err() == nil {
		m.config.Log.Warn("cannot tidy the folder", "error", err)
	}
}

// copyPolicy passes on the operator's suggestion. Nobody signs that, so all that
// can be checked is that it is a policy for this log.
func (m *Mirror) copyPolicy(ctx context.Context) error {
	path := m.path(tiles.PolicyFile)
	own, _ := os.Stat(path)
	if trusted, _ := os.Stat(m.config.PolicyFile); os.SameFile(own, trusted) {
		return nil
	}
	text, err := m.config.Source.Policy(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	policy, err := trust.ParsePolicy(text)
	if err != nil {
		return err
	}
	if len(policy.Logs()) > 0 && !policy.Pins(m.archive.Genesis().Genesis.Key) {
		return errors.New("it is for another log")
	}
	if held, err := os.ReadFile(path); err == nil && bytes.Equal(held, text) {
		return nil
	}
	return durable.WriteFile(path, text, 0o644)
}

// Follow calls [Mirror.Sync] again and again, with a pause between, and tells each
// outcome. It outlasts a source that is away, unless that has never given an entry.
// It ends with ctx or at a [audit.Fatal] error.
func (m *Mirror) Follow(ctx context.Context, every time.Duration, tell func(Status, error)) error {
	for pause := every; ; {
		status, err := m.Sync(ctx)
		switch {
		case ctx.Err() != nil:
			return ctx.Err()
		case audit.Fatal(err), err != nil && m.archive.Size() == 0:
			return err
		case err != nil:
			pause = max(min(pause+pause/2, maxPause), every)
		default:
			pause = every
		}
		tell(status, err)
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}
