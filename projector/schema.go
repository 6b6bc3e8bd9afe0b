package projector

import (
	"context"
	"embed"
	"fmt"
	"io/fs"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"
)

//go:embed migrations/*.sql
var migrations embed.FS

// migrate brings the schema up to this version's. The caller holds the writer's lock.
func migrate(ctx context.Context, conn *pgx.Conn) error {
	// Even with IF NOT EXISTS, CREATE SCHEMA needs a right that a later writer may lack.
	var exists bool
	err := conn.QueryRow(ctx, `SELECT to_regnamespace('rollbook_store') IS NOT NULL`).Scan(&exists)
	if err == nil && !exists {
		_, err = conn.Exec(ctx, `CREATE SCHEMA rollbook_store`)
	}
	if err != nil {
		return fmt.Errorf("making the schema: %w", err)
	}
	files, err := fs.Sub(migrations, "migrations")
	if err != nil {
		return err
	}
	db := stdlib.OpenDB(*conn.Config())
	defer db.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, db, files,
		goose.WithTableName("rollbook_store.migrations"), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return err
	}
	have, want, err := provider.GetVersions(ctx)
	if err == nil && have > want {
		return refusef("the database has version %d of the schema, and this rollbook knows only version %d; install a newer rollbook, or give another database", have, want)
	}
	if err == nil && have < want {
		_, err = provider.Up(ctx)
	}
	if err != nil {
		return fmt.Errorf("migrating the schema: %w", err)
	}
	return nil
}
