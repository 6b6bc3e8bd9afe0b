package projector

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/events"
)

// A cursor is the place in a log that the rows have reached. The zero cursor is
// that of an empty database.
type cursor struct {
	key, origin string
	chain       []byte
	size        int64
	time        time.Time // of the newest entry
	checkpoint  []byte
	audit       []byte
}

func loadCursor(ctx context.Context, conn *pgx.Conn) (c cursor, err error) {
	err = conn.QueryRow(ctx, `SELECT key, origin, chain, size, time, checkpoint, audit FROM rollbook_store.cursor`).
		Scan(&c.key, &c.origin, &c.chain, &c.size, &c.time, &c.checkpoint, &c.audit)
	if errors.Is(err, pgx.ErrNoRows) {
		err = nil
	}
	return c, err
}

// advance moves the stored cursor to c, if it still stands at a size. The writer's
// lock only saves work; this is what keeps two writers from doubling an entry.
func (c *cursor) advance(ctx context.Context, tx pgx.Tx, from int64) error {
	sql := `UPDATE rollbook_store.cursor SET (origin, chain, size, time, checkpoint, audit) = ($2, $3, $4, $5, $6, $7)
		WHERE key = $1 AND size = $8`
	args := []any{c.key, c.origin, c.chain, c.size, c.time, c.checkpoint, c.audit, from}
	if from == 0 {
		sql, args = `INSERT INTO rollbook_store.cursor VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT DO NOTHING`, args[:7]
	}
	moved, err := tx.Exec(ctx, sql, args...)
	if err == nil && moved.RowsAffected() != 1 {
		return errOvertaken
	}
	return err
}

// openEntries returns the indexes of all entries of the games with no reveal, ascending.
func openEntries(ctx context.Context, conn *pgx.Conn) ([]int64, error) {
	entries := []string{`SELECT g.game`}
	for _, name := range stepTables {
		entries = append(entries, `SELECT entry FROM rollbook_store.`+name+` WHERE game = g.game`)
	}
	// No game without a reveal is verified. Saying so lets Postgres use an index that holds few others.
	rows, err := conn.Query(ctx, `SELECT entry FROM rollbook_store.games g, LATERAL (`+strings.Join(entries, ` UNION ALL `)+`) e (entry)
		WHERE verdict <> 'verified' AND reveal_entry IS NULL ORDER BY entry`)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowTo[int64])
}

// erase empties the tables, and leaves standing the views that analysts have built on them.
// The cursor is locked first, as every read locks it first, so none sees half of this.
func erase(ctx context.Context, conn *pgx.Conn) error {
	names := append([]string{"cursor", "sums"}, tableNames[:]...)
	if _, err := conn.Exec(ctx, `TRUNCATE rollbook_store.`+strings.Join(names, `, rollbook_store.`)); err != nil {
		return fmt.Errorf("emptying the tables: %w", err)
	}
	return nil
}

func cursorOf(genesis *events.Genesis) cursor {
	return cursor{key: genesis.Key, origin: genesis.Origin, chain: genesis.Beacon.Hash[:]}
}
