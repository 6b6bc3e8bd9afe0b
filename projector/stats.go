package projector

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/projector/stats"
)

// The limits of a query that needs players. Anyone may ask a ledger for one.
var (
	mostGames   = 100_000
	mostPlayers = 10_000
)

// Stats returns the report that the log itself gives for a query, as far as the
// database has come. Its cost does not grow with the log, unless the query has a
// player or is by player: then it adds up one tally for each game that it covers,
// and past 100,000 games or 10,000 players the error wraps [ErrInvalid].
func (db *DB) Stats(ctx context.Context, q stats.Query) (*stats.Report, error) {
	if _, err := stats.ParseDimension(string(q.By)); err != nil {
		return nil, invalidf("%v", err)
	}
	if q.NeedsPlayers() {
		// These take turns, so that they cannot hold every connection.
		select {
		case db.longReads <- struct{}{}:
			defer func() { <-db.longReads }()
		case <-time.After(readTimeout):
			return nil, ErrUnavailable
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
	c := stats.NewCollector(q)
	if err := db.read(ctx, func(ctx context.Context, v view) error { return v.gather(ctx, &q, c) }); err != nil {
		return nil, err
	}
	return c.Report(), nil
}

// gather gives a collector every tally that a query covers.
func (v view) gather(ctx context.Context, q *stats.Query, c *stats.Collector) error {
	from, err := v.firstGame(ctx, q.Since, 0)
	if err != nil {
		return err
	}
	to, err := v.firstGame(ctx, q.Until, allGames)
	if err != nil {
		return err
	}
	args := pgx.NamedArgs{
		"from": from, "to": to, "now": v.newest, "player": nameOrNull(q.Player), "server": nameOrNull(q.Server),
	}
	games, players, ofServer := `rollbook_store.tallies`, `'', ''`, ``
	if q.Server != "" {
		// A server's labels start with its name and a space, which sorts just before "!".
		ofServer = ` AND labels > @server AND labels < @server || '!'`
	}
	where, sizes := ` WHERE game >= @from AND game < @to`+ofServer, shifts
	if q.NeedsPlayers() {
		games, players, sizes = games+` JOIN rollbook_store.games USING (game)`, `player0, player1`, nil
	}
	if q.Player != "" {
		where += ` AND (player0 = @player OR player1 = @player)`
	}
	if q.NeedsPlayers() {
		if err := v.checkLimits(ctx, q, games+where, args); err != nil {
			return err
		}
	}

	overdue := `SELECT labels, ` + players + `, NULL::bytea, count(*) FROM ` + games + where + ` AND deadline < @now GROUP BY 1, 2, 3`
	if err := v.addTallies(ctx, c, overdue, args); err != nil {
		return err
	}
	for _, s := range spansOf(from, to, sizes) {
		args["shift"], args["from"], args["to"] = s.shift, s.from, s.to
		sql := `SELECT labels, '', '', tally, 0 FROM rollbook_store.sums WHERE shift = @shift AND block >= @from AND block < @to` + ofServer
		if s.shift == 0 {
			sql = `SELECT labels, ` + players + `, tally, 0 FROM ` + games + where
		}
		if err := v.addTallies(ctx, c, sql, args); err != nil {
			return err
		}
	}
	return nil
}

func (v view) checkLimits(ctx context.Context, q *stats.Query, chosen string, args pgx.NamedArgs) error {
	var games, players int
	args["limit"] = mostGames + 1
	err := v.QueryRow(ctx, `
		SELECT count(*) / 2, count(DISTINCT player)
		FROM (SELECT player0, player1 FROM `+chosen+` LIMIT @limit) games, LATERAL (VALUES (player0), (player1)) seats (player)`,
		args).Scan(&games, &players)
	if err == nil && (games > mostGames || q.Player == "" && players > mostPlayers) {
		return invalidf("statistics of players cover at most %d games and %d players; narrow them by server, since and until, or run rollbook stats on the log",
			mostGames, mostPlayers)
	}
	return err
}

// firstGame returns the id of the first game that was sealed at or after a time.
func (v view) firstGame(ctx context.Context, t time.Time, ifZero int64) (game int64, err error) {
	if t.IsZero() {
		return ifZero, nil
	}
	// Entries have whole milliseconds, and Postgres would cut nanoseconds off.
	t = t.Add(time.Millisecond - 1).Truncate(time.Millisecond)
	err = v.QueryRow(ctx, `
		SELECT coalesce((SELECT game FROM rollbook_store.games WHERE sealed_at >= $1 ORDER BY sealed_at, game LIMIT 1), $2)`,
		t, int64(allGames)).Scan(&game)
	return game, err
}

// addTallies runs a query whose rows are labels, two players, and a tally or a count of overdue games.
func (v view) addTallies(ctx context.Context, c *stats.Collector, sql string, args pgx.NamedArgs) error {
	rows, err := v.Query(ctx, sql, args)
	if err != nil {
		return err
	}
	var labels string
	var players [2]string
	var stored []byte
	var overdue int64
	_, err = pgx.ForEachRow(rows, []any{&labels, &players[0], &players[1], &stored, &overdue}, func() error {
		l, t := parseLabels(labels), stats.Overdue(overdue)
		if l.Players = players; stored != nil {
			if err := t.UnmarshalBinary(stored); err != nil {
				return err
			}
		}
		c.Add(l, t)
		return nil
	})
	return err
}
