package projector

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Keeping an index up row by row costs several times what the rows do, and
// building it afterwards costs little. So a large fill from entry 0 goes without
// the primary keys of the tables that have a row for each step of a game. No
// search reads those tables.

var stepTables = tableNames[:tableCheckpoints]

// dropKeys leaves the keys as they are if Postgres objects, as it does to a
// writer that does not own the tables, or while somebody reads them.
func dropKeys(ctx context.Context, conn *pgx.Conn) error {
	var statements strings.Builder // they run as one transaction
	statements.WriteString(`SET LOCAL lock_timeout = '1s';`)
	for _, name := range stepTables {
		fmt.Fprintf(&statements, `ALTER TABLE rollbook_store.%s DROP CONSTRAINT IF EXISTS %[1]s_pkey;`, name)
	}
	_, err := conn.Exec(ctx, statements.String())
	if _, objected := errors.AsType[*pgconn.PgError](err); objected {
		return nil
	}
	return err
}

// addKeys builds those that are missing, also after a fill that was cut short.
func addKeys(ctx context.Context, conn *pgx.Conn) error {
	rows, _ := conn.Query(ctx, `SELECT name FROM unnest($1::text[]) name WHERE to_regclass('rollbook_store.' || name || '_pkey') IS NULL`, stepTables)
	missing, err := pgx.CollectRows(rows, pgx.RowTo[string])
	for i := 0; err == nil && i < len(missing); i++ {
		_, err = conn.Exec(ctx, `ALTER TABLE rollbook_store.`+missing[i]+` ADD PRIMARY KEY (game, entry)`)
	}
	if err != nil {
		return fmt.Errorf("building the tables' keys: %w", err)
	}
	return nil
}
