package verify

import (
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

// witnessed is what a witness entry shows: that a tree of a size had its quorum by a Unix second.
type witnessed struct {
	size, by int64
	err      error
}

// openWitnessed checks witness entries, on all cores.
func (j *Judge) openWitnessed(entries []*events.Entry, hashes tlog.HashReader) []witnessed {
	all := make([]witnessed, len(entries))
	inParallel(len(entries), func(i int) {
		c, err := j.openWitnessEntry(entries[i], hashes)
		all[i] = witnessed{c.Size, trust.Never, err}
		if err == nil && j.canProve() {
			_, all[i].by = j.policy.Quorum(c)
		}
	})
	return all
}

func (j *Judge) openWitnessEntry(e *events.Entry, hashes tlog.HashReader) (trust.Checkpoint, error) {
	c, err := j.log.Open(e.Checkpoint)
	if err != nil {
		return c, events.Faultf(events.CodeWitness, e.I, "%v", err)
	}
	if c.Size < 1 || c.Size > e.I {
		return c, events.Faultf(events.CodeWitness, e.I, "its checkpoint has the size %d, not one from 1 to %d", c.Size, e.I)
	}
	root, err := tlog.TreeHash(c.Size, hashes)
	if err == nil && root != c.Tree().Hash {
		err = events.Faultf(events.CodeWitness, e.I, "its checkpoint has the root %v, but at size %d this log had %v: the log's key has signed two trees", c.Tree().Hash, c.Size, root)
	}
	return c, err
}
