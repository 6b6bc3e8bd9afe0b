package projector

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// writerLock is the key of the advisory lock that the one writer of a database
// holds: "roll" and "book" as two integers. Postgres frees it when that connection ends.
const writerLock = "1919904876, 1651470187"

// connect returns a connection of the writer's, which no read can make it wait for.
func (db *DB) connect(ctx context.Context) (*pgx.Conn, error) {
	config := db.pool.Config().ConnConfig
	conn, err := pgx.ConnectConfig(ctx, config)
	if failure, ok := errors.AsType[*pgconn.ConnectError](err); ok && ctx.Err() == nil {
		// pgx tells of each address and each try with and without TLS, on a line of its own.
		lines := strings.Split(failure.Unwrap().Error(), "\n")
		return nil, fmt.Errorf("cannot connect to Postgres: %s; check that it runs, and the URL", strings.TrimSpace(lines[len(lines)-1]))
	} else if err != nil {
		return nil, err
	}
	// Every statement of the writer goes by an index. Tables outgrow their
	// statistics while they are filled, and a scan would make filling quadratic.
	if _, err := conn.Exec(ctx, `SET enable_seqscan = off; SET jit = off`); err != nil {
		hangUp(conn)
		return nil, err
	}
	return conn, nil
}

func hangUp(conn *pgx.Conn) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	_ = conn.Close(ctx) // what it had not committed is meant to be lost
}

func tryLock(ctx context.Context, conn *pgx.Conn) (locked bool, err error) {
	err = conn.QueryRow(ctx, `SELECT pg_try_advisory_lock(`+writerLock+`)`).Scan(&locked)
	return locked, err
}

// evict ends the connection of the writer, whose process may be frozen or cut off.
func evict(ctx context.Context, conn *pgx.Conn) error {
	_, err := conn.Exec(ctx, `
		SELECT pg_terminate_backend(pid) FROM pg_locks
		WHERE locktype = 'advisory' AND granted AND (classid, objid, objsubid) = (`+writerLock+`, 2)
			AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	return err
}

// withProjection calls f with a projection that has resumed. The writer holds the lock.
func (db *DB) withProjection(ctx context.Context, writer *pgx.Conn, c *Config, onWritten func(cursor), f func(*projection) error) error {
	if err := migrate(ctx, writer); err != nil {
		return err
	}
	reader, err := db.connect(ctx)
	if err != nil {
		return err
	}
	defer hangUp(reader)
	p := &projection{Config: c, writer: writer, reader: reader, onWritten: onWritten}
	if err := p.resume(ctx, c.Rebuild); err != nil {
		return err
	}
	return f(p)
}
