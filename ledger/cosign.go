package ledger

import (
	"context"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

const (
	// quorumWait is how long a checkpoint is held back from readers for its cosignatures.
	quorumWait = time.Second
	// askAgainAfter is the pause before an idle log asks again for a quorum that it missed.
	askAgainAfter = time.Second
)

// cosign has the witnesses cosign c, and reports whether the policy's quorum is met.
func (l *Ledger) cosign(ctx context.Context, c trust.Checkpoint) (trust.Checkpoint, bool) {
	if len(l.config.Policy.Witnesses()) == 0 {
		return c, true
	}
	c, quorum := l.witnesses.Cosign(ctx, c, l.archive.Hashes(context.WithoutCancel(ctx), c.Tree()))
	l.unwitnessed.Store(!quorum)
	return c, quorum
}

// cosignCheckpoints takes the newest checkpoint to the witnesses, again and
// again, and logs one with its quorum after rounds have been named. Nothing
// that play needs waits for it.
func (s *sequencer) cosignCheckpoints(ctx context.Context) {
	if len(s.config.Policy.Witnesses()) == 0 {
		return
	}
	failure := s.trouble("publishing cosigned checkpoints")
	var covered int64 // the size in this term's newest witness entry
	for {
		c, replaced := s.signed.watch()
		wait, cancel := context.WithTimeout(ctx, quorumWait)
		c, quorum := s.cosign(wait, c)
		cancel()
		if quorum && s.config.Policy.NeedsWitnesses() && s.named.Load() > covered && c.Size > covered {
			// Before the checkpoint is shown, so that a record cut under it finds its proof of precedence soon.
			if s.addOwn(&events.Entry{Kind: events.KindWitness, Checkpoint: c.Note}) != nil {
				return
			}
			covered = c.Size
		}
		err := s.announce(ctx, c, quorum)
		if newest := s.signed.get(); err == nil && !quorum && newest.Size > c.Size {
			err = s.announce(ctx, newest, false) // it was held back for a quorum that did not come
		}
		failure.note(ctx, err)

		var again <-chan time.Time
		if !quorum || err != nil {
			again = s.config.Clock.After(askAgainAfter)
		}
		select {
		case <-ctx.Done():
			return
		case <-replaced:
		case <-again:
		}
	}
}
