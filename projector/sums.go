package projector

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector/stats"
)

// shifts size the blocks of game ids whose tallies are kept summed. The last
// block is the whole log. Ids rise with time, so any span of time is a few blocks
// of each size and the loose games at its two ends, however long the log is.
var shifts = []int{15, 19, 23, 53}

// allGames is past every game's id.
const allGames = events.MaxInt + 1

// A sumKey is that of a row of the table sums.
type sumKey struct {
	Shift  int
	Block  int64
	Labels string
}

// sums are changes to the smallest blocks.
type sums map[sumKey]*stats.Tally

func (s sums) at(key sumKey) *stats.Tally {
	if s[key] == nil {
		s[key] = new(stats.Tally)
	}
	return s[key]
}

func (s sums) of(g *openGame) *stats.Tally {
	return s.at(sumKey{shifts[0], g.ID >> shifts[0], g.labels})
}

// addTo adds the changes to the stored blocks of every size.
func (s sums) addTo(ctx context.Context, tx pgx.Tx) error {
	if len(s) == 0 {
		return nil
	}
	totals := sums{}
	for key, change := range s {
		for _, shift := range shifts {
			totals.at(sumKey{shift, key.Block >> (shift - key.Shift), key.Labels}).Merge(change)
		}
	}
	var sizes []int
	var blocks []int64
	var labels []string
	for key := range totals {
		sizes, blocks, labels = append(sizes, key.Shift), append(blocks, key.Block), append(labels, key.Labels)
	}
	old, err := collect[struct{ Tally []byte }](ctx, tx, `
		SELECT (SELECT tally FROM rollbook_store.sums s WHERE (s.shift, s.block, s.labels) = (k.shift, k.block, k.labels))
		FROM unnest($1::integer[], $2::bigint[], $3::text[]) WITH ORDINALITY k (shift, block, labels, place)
		ORDER BY place`, sizes, blocks, labels)
	if err != nil {
		return fmt.Errorf("reading sums: %w", err)
	}
	tallies := make([][]byte, len(old))
	for i, stored := range old {
		var total stats.Tally
		if stored.Tally != nil {
			if err := total.UnmarshalBinary(stored.Tally); err != nil {
				return err
			}
		}
		total.Merge(totals[sumKey{sizes[i], blocks[i], labels[i]}])
		tallies[i] = encodeTally(&total)
	}
	_, err = tx.Exec(ctx, `
		INSERT INTO rollbook_store.sums SELECT * FROM unnest($1::integer[], $2::bigint[], $3::text[], $4::bytea[])
		ON CONFLICT (shift, block, labels) DO UPDATE SET tally = excluded.tally`, sizes, blocks, labels, tallies)
	if err != nil {
		return fmt.Errorf("writing sums: %w", err)
	}
	return nil
}

// A span is the game ids from one up to another, as whole blocks of a size. With
// a shift of 0 they are loose games.
type span struct {
	shift    int
	from, to int64
}

// spansOf covers the game ids from one up to another with the largest blocks that fit.
func spansOf(from, to int64, shifts []int) []span {
	if from >= to {
		return nil
	}
	if len(shifts) == 0 {
		return []span{{0, from, to}}
	}
	shift, smaller := shifts[len(shifts)-1], shifts[:len(shifts)-1]
	first, end := (from+1<<shift-1)>>shift, to>>shift
	if first >= end {
		return spansOf(from, to, smaller)
	}
	return append(append(spansOf(from, first<<shift, smaller), span{shift, first, end}), spansOf(end<<shift, to, smaller)...)
}

func encodeTally(t *stats.Tally) []byte {
	b, _ := t.AppendBinary(make([]byte, 0, 512)) // never fails
	return b
}

// spellLabels spells all labels of a game but its players. No name has a space or a comma.
func spellLabels(s *events.Seal) string {
	house := ""
	if s.House.Set {
		house = strconv.Itoa(int(s.House.V))
	}
	return strings.Join([]string{s.Server, string(s.Scheme), house, strings.Join(s.Tags[0], ","), strings.Join(s.Tags[1], ",")}, " ")
}

// parseLabels is the inverse of spellLabels.
func parseLabels(text string) stats.Labels {
	var words [5]string
	copy(words[:], strings.Split(text, " "))
	l := stats.Labels{Server: words[0], Scheme: events.Scheme(words[1])}
	if words[2] != "" {
		l.House = events.Some(events.Seat(words[2][0] - '0'))
	}
	for seat, tags := range words[3:] {
		if tags != "" {
			l.Tags[seat] = strings.Split(tags, ",")
		}
	}
	return l
}
