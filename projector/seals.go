package projector

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
)

// A sealKey is a server's match and number, or its commitment: what no later seal may repeat.
type sealKey struct {
	server, match string
	number        int64
	commitment    events.Commitment
}

func keysOf(s *events.Seal) (game, commitment sealKey) {
	return sealKey{server: s.Server, match: s.Match, number: s.Number}, sealKey{server: s.Server, commitment: s.Commitment}
}

// A sealSet holds the seals of a batch, which Postgres cannot show yet.
type sealSet map[sealKey]bool

func (set sealSet) add(s *events.Seal) {
	game, commitment := keysOf(s)
	set[game], set[commitment] = true, true
}

// earlierSeals says what each seal shares with those in the database or in some
// sets. So the audit need remember no finished game.
func earlierSeals(ctx context.Context, conn *pgx.Conn, seals []*events.Entry, unwritten ...sealSet) ([]verify.Clash, error) {
	var servers, matches []string
	var numbers []int64
	var commitments [][]byte
	for _, e := range seals {
		servers, matches = append(servers, e.Seal.Server), append(matches, e.Seal.Match)
		numbers, commitments = append(numbers, e.Seal.Number), append(commitments, e.Seal.Commitment[:])
	}
	// With a LIMIT each is one step down an index. EXISTS may be planned as a hash of the whole table.
	clashes, err := collect[verify.Clash](ctx, conn, `
		SELECT (SELECT 1 FROM rollbook_store.games g
				WHERE (g.match, g.server, g.number) = (s.match, s.server, s.number) LIMIT 1) IS NOT NULL,
			(SELECT 1 FROM rollbook_store.games g
				WHERE (g.commitment, g.server) = (s.commitment, s.server) LIMIT 1) IS NOT NULL
		FROM unnest($1::text[], $2::text[], $3::bigint[], $4::bytea[]) WITH ORDINALITY s (server, match, number, commitment, place)
		ORDER BY place`, servers, matches, numbers, commitments)
	if err != nil {
		return nil, err
	}
	for i, e := range seals {
		game, commitment := keysOf(e.Seal)
		for _, set := range unwritten {
			clashes[i].Duplicate = clashes[i].Duplicate || set[game]
			clashes[i].Reuse = clashes[i].Reuse || set[commitment]
		}
	}
	return clashes, nil
}
