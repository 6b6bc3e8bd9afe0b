// Package projector fills Postgres from a log's tiles, and answers searches,
// matches and statistics from there.
//
// The rows are derived: they hold what the log says and what its audit finds,
// and can be deleted and made again from any copy of the log. They are written
// in one transaction with the place in the log that they reach, so a crash of
// either side loses and doubles nothing. docs/analysts.md describes the views.
package projector

import (
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
)

// The errors of a read.
var (
	// ErrUnavailable means that Postgres is away, slow, or not filled from this log yet.
	// What wraps it may name the database's host, and is not for the public.
	ErrUnavailable = errors.New("search and statistics are not available")
	// ErrInvalid is wrapped by an error that says what is wrong with a request.
	ErrInvalid = errors.New("invalid request")
	// ErrUnknownMatch means that the database holds no game of a match.
	ErrUnknownMatch = errors.New("no such match")
)

const (
	connectTimeout = 10 * time.Second
	readTimeout    = 15 * time.Second
)

// A DB is a database of read models. It is safe for concurrent use.
type DB struct {
	pool      *pgxpool.Pool
	logKey    string
	longReads chan struct{}                // holds a token for each that runs
	refusal   atomic.Pointer[RefusalError] // set while the rows are known not to be this log's
}

// Open checks a Postgres URL, and connects only when it must. Reads are answered
// only from the rows of the log with the verifier key logKey, or of any log if that is empty.
func Open(url, logKey string) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx quotes the URL, and cannot always find the password in a malformed one.
		return nil, errors.New("the Postgres URL cannot be read; expected postgres://USER:PASSWORD@HOST:PORT/DATABASE")
	}
	conn := config.ConnConfig
	if conn.ConnectTimeout == 0 {
		conn.ConnectTimeout = connectTimeout
	}
	if conn.RuntimeParams["application_name"] == "" {
		conn.RuntimeParams["application_name"] = "rollbook"
	}
	// Statements are planned for their arguments: one player may have ten games, another a million.
	conn.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	pool, err := pgxpool.NewWithConfig(context.Background(), config)
	if err != nil {
		return nil, err
	}
	return &DB{pool: pool, logKey: logKey, longReads: make(chan struct{}, max(config.MaxConns/2, 1))}, nil
}

// Close ends the reads' connections.
func (db *DB) Close() { db.pool.Close() }

// A view is one moment of the database: the first size entries of the log.
type view struct {
	pgx.Tx
	size   int64
	newest time.Time // the time of the last of them
}

// read runs f on one snapshot, within a deadline. Any failure but [ErrInvalid] is [ErrUnavailable].
func (db *DB) read(ctx context.Context, f func(context.Context, view) error) error {
	if refusal := db.refusal.Load(); refusal != nil {
		return fmt.Errorf("%w: %w", ErrUnavailable, refusal)
	}
	bounded, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	snapshot := pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly}
	err := pgx.BeginTxFunc(bounded, db.pool, snapshot, func(tx pgx.Tx) error {
		v := view{Tx: tx}
		err := tx.QueryRow(bounded, `SELECT size, time FROM rollbook_store.cursor WHERE $1 IN (key, '')`, db.logKey).
			Scan(&v.size, &v.newest)
		if errors.Is(err, pgx.ErrNoRows) {
			return errors.New("the database holds no rows of this log")
		} else if err != nil {
			return err
		}
		return f(bounded, v)
	})
	switch {
	case err == nil, errors.Is(err, ErrInvalid):
		return err
	case ctx.Err() != nil:
		return ctx.Err()
	default:
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
}

func invalidf(format string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrInvalid, fmt.Sprintf(format, args...))
}

// A querier is a connection or a transaction.
type querier interface {
	Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error)
}

// collect returns a query's rows as structs whose fields are in the order of its columns.
func collect[T any](ctx context.Context, q querier, sql string, args ...any) ([]T, error) {
	rows, err := q.Query(ctx, sql, args...)
	if err != nil {
		return nil, err
	}
	return pgx.CollectRows(rows, pgx.RowToStructByPos[T])
}
