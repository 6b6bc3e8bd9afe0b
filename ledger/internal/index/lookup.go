package index

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"github.com/cockroachdb/pebble/v2"

	"github.com/rollbook/rollbook/events"
)

// Each look-up reads memory first and the disk second. A stretch leaves memory
// only once it is on disk, so it may be seen twice but is never missed.

// inMemory visits the pending stretches, and returns the index at which they start.
func (x *Index) inMemory(visit func(*stretch)) (from int64) {
	x.mu.RLock()
	defer x.mu.RUnlock()
	for _, s := range x.pending {
		visit(s)
	}
	return x.pending[0].from
}

// Sealed returns the game that a server has sealed under a match and a number.
func (x *Index) Sealed(server, match string, number int64) (game int64, ok bool, err error) {
	return x.taken(sealKey(server, match, number))
}

// Committed returns the game that a server has sealed with a commitment.
func (x *Index) Committed(server string, c events.Commitment) (game int64, ok bool, err error) {
	return x.taken(commitmentKey(server, c))
}

func (x *Index) taken(key []byte) (game int64, ok bool, err error) {
	x.inMemory(func(s *stretch) {
		if !ok {
			game, ok = s.taken[string(key)]
		}
	})
	if ok {
		return game, true, nil
	}
	err = x.disk.use(func(db *pebble.DB) error {
		value, found, err := get(db, key)
		if ok = found; ok {
			game = int64(binary.BigEndian.Uint64(value))
		}
		return err
	})
	return game, ok, err
}

// Game returns the indexes of a game's entries, in order: none if there is no such game.
func (x *Index) Game(id int64) (indexes []int64, err error) {
	var newer []int64
	from := x.inMemory(func(s *stretch) {
		if t := s.games[id]; t != nil {
			newer = append(newer, t.indexes...)
		}
	})
	if id >= from || id < 0 {
		return newer, nil
	}
	err = x.disk.scan(trailTable, func(it *pebble.Iterator) error {
		indexes = appendGame(nil, it, id, from)
		return it.Error()
	})
	return append(indexes, newer...), err
}

// appendGame appends a game's indexes in the stretches that start before end.
func appendGame(indexes []int64, it *pebble.Iterator, game, end int64) []int64 {
	for it.SeekGE(key(trailTable, game)); it.Valid() && number(it.Key(), 0) == game; it.Next() {
		if first := number(it.Key(), 1); first < end {
			indexes = appendTrail(indexes, first, it.Value())
		}
	}
	return indexes
}

// OpenGames calls each with the indexes of every game that has neither a reveal
// nor a lapse, in no order, and perhaps more than once. They are only lent.
func (x *Index) OpenGames(each func(indexes []int64)) error {
	x.committing.Lock() // a game that ends meanwhile would lose its first entries
	defer x.committing.Unlock()

	open, ended := map[int64][]int64{}, map[int64]bool{}
	from := x.inMemory(func(s *stretch) {
		for game, t := range s.games {
			if t.ended {
				ended[game] = true
				delete(open, game)
			} else {
				open[game] = append(open[game], t.indexes...)
			}
		}
	})
	for indexes := range maps.Values(open) {
		each(indexes)
	}

	var older []int64
	err := x.disk.scan(openTable, func(it *pebble.Iterator) error {
		for it.First(); it.Valid(); it.Next() {
			if game := number(it.Key(), 0); !ended[game] {
				older = append(older, game)
			}
		}
		return it.Error()
	})
	if err != nil {
		return err
	}
	return x.disk.scan(trailTable, func(it *pebble.Iterator) error {
		var indexes []int64
		for _, game := range older {
			if indexes = appendGame(indexes[:0], it, game, from); it.Error() != nil {
				return it.Error()
			}
			each(indexes)
		}
		return nil
	})
}

// Recent returns the newest n games, the newest first.
func (x *Index) Recent(n int) ([]int64, error) {
	var games []int64
	before := x.inMemory(func(s *stretch) { games = append(games, s.seals[max(len(s.seals)-n, 0):]...) })
	slices.Reverse(games)
	if len(games) >= n {
		return games[:n], nil
	}
	err := x.disk.scan(trailTable, func(it *pebble.Iterator) error {
		for len(games) < n && it.SeekLT(key(trailTable, before)) {
			before = number(it.Key(), 0)
			games = append(games, before)
		}
		return it.Error()
	})
	return games, err
}

// Witnessed returns the first n witness entries whose checkpoints cover one entry
// and not a later one, in the order of those checkpoints.
func (x *Index) Witnessed(entry, later int64, n int) ([]int64, error) {
	var found []witnessed
	x.inMemory(func(s *stretch) {
		for _, w := range s.witnessed {
			if entry < w.size && w.size <= later {
				found = append(found, w)
			}
		}
	})
	err := x.disk.scan(witnessTable, func(it *pebble.Iterator) error {
		enough := len(found) + n
		for it.SeekGE(key(witnessTable, entry+1)); it.Valid() && number(it.Key(), 0) <= later && len(found) < enough; it.Next() {
			found = append(found, witnessed{number(it.Key(), 0), number(it.Key(), 1)})
		}
		return it.Error()
	})
	slices.SortFunc(found, func(a, b witnessed) int {
		return cmp.Or(cmp.Compare(a.size, b.size), cmp.Compare(a.entry, b.entry))
	})
	found = slices.Compact(found)
	indexes := make([]int64, min(n, len(found)))
	for i := range indexes {
		indexes[i] = found[i].entry
	}
	return indexes, err
}

func get(db *pebble.DB, key []byte) (value []byte, ok bool, err error) {
	lent, closer, err := db.Get(key)
	if errors.Is(err, pebble.ErrNotFound) {
		return nil, false, nil
	}
	if err != nil {
		return nil, false, err
	}
	value = slices.Clone(lent)
	return value, true, closer.Close()
}
