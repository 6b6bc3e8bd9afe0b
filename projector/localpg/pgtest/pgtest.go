// Package pgtest gives each test an empty database on a real Postgres.
//
// All tests of a binary share one server, which the first of them starts.
// It stops, and its files are removed, when the binary ends.
package pgtest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/projector/localpg"
)

var (
	databases atomic.Int64
	// janitor is the input of a shell that removes the server's files once it closes.
	janitor io.Closer //nolint:unused // held so that the collector does not close it

	shared = sync.OnceValues(func() (*localpg.Server, error) {
		dir, err := os.MkdirTemp("", "rollbook-pgtest-")
		if err != nil {
			return nil, err
		}
		ctx := context.Background()
		sweep := exec.CommandContext(ctx, "sh", "-c", `read -r _; sleep 1; rm -rf "$0"`, dir)
		if janitor, err = sweep.StdinPipe(); err == nil {
			err = sweep.Start()
		}
		if err != nil {
			return nil, errors.Join(err, os.Remove(dir))
		}
		return localpg.Start(ctx, localpg.Config{Dir: dir, Disposable: true})
	})
)

// URL returns the address of a new database, which is dropped when the test ends.
// It skips the test where Postgres is not installed.
func URL(t testing.TB) string {
	t.Helper()
	testenv.Need(t, "initdb")
	server, err := shared()
	if err != nil {
		t.Fatal(err)
	}
	address, err := url.Parse(server.URL())
	if err != nil {
		t.Fatal(err)
	}
	name := fmt.Sprintf("test%d", databases.Add(1))
	Exec(t, server.URL(), "CREATE DATABASE "+name)
	t.Cleanup(func() { Exec(t, server.URL(), "DROP DATABASE "+name+" WITH (FORCE)") })
	address.Path = "/" + name
	return address.String()
}

// Exec runs statements on a connection of their own.
func Exec(t testing.TB, address, sql string) {
	t.Helper()
	ctx := context.WithoutCancel(t.Context()) // it also serves clean-ups
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(ctx) }()
	if _, err := conn.Exec(ctx, sql); err != nil {
		t.Fatal(err)
	}
}
