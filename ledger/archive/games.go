package archive

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// ErrUnknownGame is wrapped by the error for an id that is no seal's index.
var ErrUnknownGame = errors.New("the log has no such game")

// Sealed returns the game that a server has sealed under a match and a number.
func (a *Archive) Sealed(server, match string, number int64) (game int64, ok bool, err error) {
	return a.index.Sealed(server, match, number)
}

// Committed returns the game that a server has sealed with a commitment.
func (a *Archive) Committed(server string, c events.Commitment) (game int64, ok bool, err error) {
	return a.index.Committed(server, c)
}

// Game returns a game's entries, the seal first.
func (a *Archive) Game(ctx context.Context, id int64) ([]*events.Entry, error) {
	return a.GameAfter(ctx, id, -1)
}

// GameAfter returns those of a game's entries that are past an index, and reads no others.
func (a *Archive) GameAfter(ctx context.Context, id, after int64) ([]*events.Entry, error) {
	indexes, err := a.indexesOf(id)
	if err != nil {
		return nil, err
	}
	return a.read(ctx, slices.DeleteFunc(indexes, func(i int64) bool { return i <= after }))
}

// Last returns a game's newest entry and the number of its entries, and reads no others.
func (a *Archive) Last(ctx context.Context, id int64) (last *events.Entry, count int, err error) {
	indexes, err := a.indexesOf(id)
	if err != nil {
		return nil, 0, err
	}
	entries, err := a.read(ctx, indexes[len(indexes)-1:])
	if err != nil {
		return nil, 0, err
	}
	return entries[0], len(indexes), nil
}

func (a *Archive) indexesOf(id int64) ([]int64, error) {
	indexes, err := a.index.Game(id)
	if err == nil && len(indexes) == 0 {
		return nil, fmt.Errorf("game %d: %w", id, ErrUnknownGame)
	}
	return indexes, err
}

// Recent returns the newest n seals, the newest first.
func (a *Archive) Recent(ctx context.Context, n int) ([]*events.Entry, error) {
	games, err := a.index.Recent(max(n, 0))
	if err != nil {
		return nil, err
	}
	slices.Reverse(games)
	seals, err := a.read(ctx, games)
	slices.Reverse(seals)
	return seals, err
}

// OpenGames hands each all entries of all games that have neither a reveal nor a
// lapse, in the log's order. Its cost grows with those entries only.
func (a *Archive) OpenGames(ctx context.Context, each func(*events.Entry) error) error {
	// A set of bits for each bundle puts millions of indexes in order, in little memory.
	wanted := map[int64]*[tiles.Width / 64]uint64{}
	err := a.index.OpenGames(func(indexes []int64) {
		for _, i := range indexes {
			bits := wanted[i/tiles.Width]
			if bits == nil {
				bits = new([tiles.Width / 64]uint64)
				wanted[i/tiles.Width] = bits
			}
			bits[i%tiles.Width/64] |= 1 << (i % 64)
		}
	})
	if err != nil {
		return err
	}
	inOrder := func(yield func(int64) bool) {
		for _, n := range slices.Sorted(maps.Keys(wanted)) {
			bits := wanted[n]
			for slot := range int64(tiles.Width) {
				if bits[slot/64]>>(slot%64)&1 == 1 && !yield(n*tiles.Width+slot) {
					return
				}
			}
		}
	}
	return a.readMany(ctx, inOrder, func(entries []*events.Entry) error {
		for _, e := range entries {
			if err := each(e); err != nil {
				return err
			}
		}
		return nil
	})
}
