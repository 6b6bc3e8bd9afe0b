package export

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector/mat"
)

// transcript writes the one match that the filter leaves, under a comment that names the checkpoint.
func (x *export) transcript(ctx context.Context, w io.Writer) error {
	var games [][]*events.Entry
	var first *events.Seal
	place := map[int64]int{}
	err := x.read(ctx, func(e *events.Entry, g *game) error {
		if g == nil {
			return nil
		}
		if e.Kind == events.KindSeal {
			if first = cmp.Or(first, e.Seal); first.Server != e.Seal.Server || first.Match != e.Seal.Match {
				return fmt.Errorf("a transcript holds one match, and there are several; choose one, such as --server %s --match %s", first.Server, first.Match)
			}
			place[g.ID], games = len(games), append(games, nil)
		}
		games[place[g.ID]] = append(games[place[g.ID]], new(*e)) // the audit uses the entry's memory again
		return nil
	})
	if err != nil {
		return err
	}
	if len(games) == 0 {
		return errors.New("the log has no such match; --format csv --table games lists its games")
	}
	slices.SortStableFunc(games, func(a, b []*events.Entry) int { return cmp.Compare(a[0].Seal.Number, b[0].Seal.Number) })
	x.Rows = int64(len(games))
	fmt.Fprintf(w, "; [Checkpoint %q]\n", x.stamp())
	return mat.Write(w, games)
}
