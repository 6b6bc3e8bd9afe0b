package logtest

import (
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// stretch is the number of entries that are written to tiles at once.
const stretch = tiles.Width * tiles.Width

// A pen holds the end of the log. It knows the root without writing tiles, which
// would cost each witness entry a sync.
type pen struct {
	writer    *tiles.Writer
	next      events.Stamp
	unwritten []*events.Entry
	spelled   []byte
	subtrees  []tlog.Hash // the tree's perfect ones, from the largest
}

// write spells an entry that has the stamp p.next, and adds it.
func (p *pen) write(e *events.Entry) (err error) {
	if cap(p.spelled)-len(p.spelled) < 4<<10 {
		p.spelled = make([]byte, 0, 64<<10)
	}
	if p.spelled, err = e.Spell(p.spelled); err != nil {
		return err
	}
	hash := tlog.Hash(e.Hash)
	for range bits.TrailingZeros64(uint64(p.next.I + 1)) {
		last := len(p.subtrees) - 1
		hash, p.subtrees = tlog.NodeHash(p.subtrees[last], hash), p.subtrees[:last]
	}
	p.subtrees = append(p.subtrees, hash)
	p.next = events.Stamp{I: p.next.I + 1, T: p.next.T + 1, Prev: e.Hash}
	if p.unwritten = append(p.unwritten, e); p.next.I%stretch == 0 {
		return p.flush()
	}
	return nil
}

func (p *pen) flush() error {
	_, err := p.writer.Append(p.unwritten)
	p.unwritten = p.unwritten[:0]
	return err
}

func (p *pen) root() events.Hash {
	root := p.subtrees[len(p.subtrees)-1]
	for i := len(p.subtrees) - 2; i >= 0; i-- {
		root = tlog.NodeHash(p.subtrees[i], root)
	}
	return events.Hash(root)
}

// sign returns the checkpoint of all entries so far.
func (l *Log) sign() (trust.Checkpoint, error) {
	c, err := trust.Sign(l.Signer, l.next.I, l.root())
	if l.config.Witnessed {
		c = c.With(l.Witness.Cosign(c, l.next.T/1000))
	}
	return c, err
}

func (l *Log) publish() (err error) {
	if err := l.flush(); err != nil {
		return err
	}
	if l.Checkpoint, err = l.sign(); err != nil {
		return err
	}
	return l.writer.Publish(l.Checkpoint.Note)
}
