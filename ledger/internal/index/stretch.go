package index

import (
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

// stretchSize is the number of entries that ends a stretch. The longer they are,
// the fewer keys a game needs.
const stretchSize = 1 << 17

// A stretch is the index of some consecutive entries, in memory.
type stretch struct {
	from, to int64
	last     events.Hash // of entry to-1

	games     map[int64]*trail
	seals     []int64          // in order
	taken     map[string]int64 // the game, by sealKey and by commitmentKey
	witnessed []witnessed
}

// A trail is one game's part of a stretch.
type trail struct {
	indexes []int64
	ended   bool // by a reveal or a lapse
}

// A witnessed is a witness entry and the size of its checkpoint.
type witnessed struct{ size, entry int64 }

func newStretch(from int64) *stretch {
	return &stretch{from: from, to: from, games: map[int64]*trail{}, taken: map[string]int64{}}
}

func (s *stretch) full() bool { return s.to-s.from >= stretchSize }

func (s *stretch) add(entries []*events.Entry) {
	for _, e := range entries {
		s.to, s.last = e.I+1, e.Hash
		if id, ok := e.GameID(); ok {
			s.addStep(id, e)
		} else if e.Kind == events.KindWitness {
			if c, err := trust.Peek(e.Checkpoint); err == nil {
				s.witnessed = append(s.witnessed, witnessed{c.Size, e.I})
			}
		}
	}
}

func (s *stretch) addStep(game int64, e *events.Entry) {
	t := s.games[game]
	if t == nil {
		t = new(trail)
		s.games[game] = t
	}
	t.indexes = append(t.indexes, e.I)
	t.ended = t.ended || e.Kind == events.KindReveal || e.Kind == events.KindLapse
	if e.Kind == events.KindSeal {
		s.seals = append(s.seals, game)
		s.taken[string(sealKey(e.Seal.Server, e.Seal.Match, e.Seal.Number))] = game
		s.taken[string(commitmentKey(e.Seal.Server, e.Seal.Commitment))] = game
	}
}

// write puts s in a batch. One that has no index of its own returns no errors.
func (s *stretch) write(b *pebble.Batch) {
	var value []byte
	for game, t := range s.games {
		value = appendSteps(value[:0], t.indexes)
		_ = b.Set(key(trailTable, game, t.indexes[0]), value, nil)
		switch sealedHere := game >= s.from; {
		case sealedHere && !t.ended:
			_ = b.Set(key(openTable, game), nil, nil)
		case !sealedHere && t.ended:
			_ = b.Delete(key(openTable, game), nil)
		}
	}
	for k, game := range s.taken {
		_ = b.Set([]byte(k), binary.BigEndian.AppendUint64(value[:0], uint64(game)), nil)
	}
	for _, w := range s.witnessed {
		_ = b.Set(key(witnessTable, w.size, w.entry), nil, nil)
	}
	_ = b.Set(key(stampTable), append(key(format, s.to), s.last[:]...), nil)
}
