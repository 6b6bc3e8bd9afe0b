//go:build unix

package localpg

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	role = "rollbook"
	// socketDir is the data folder, in which the server runs. A relative name
	// keeps its side of the socket within the limit on the length of a path.
	socketDir  = "."
	socketName = ".s.PGSQL.5432"
	// maxSocketPath is the limit of macOS and the BSDs. Linux allows 107 bytes.
	maxSocketPath = 103
	pollInterval  = 20 * time.Millisecond
)

// A cluster is a server's files. Its folder belongs to this process's user and
// holds the lock, the server's log, and the data folder, which is the account's.
type cluster struct {
	Config
	account *syscall.Credential // nil unless this process is root's
	bin     string
	data    *folder
	url     string
}

func (c *cluster) path(elem ...string) string {
	return filepath.Join(append([]string{c.Dir}, elem...)...)
}

func openCluster(ctx context.Context, config Config) (c *cluster, err error) {
	c = &cluster{Config: config}
	if c.Dir, err = filepath.Abs(c.Dir); err != nil {
		return nil, err
	}
	version, err := os.ReadFile(c.path("data", "PG_VERSION"))
	fresh := errors.Is(err, fs.ErrNotExist)
	if err != nil && !fresh {
		return nil, fmt.Errorf("%w; run as the user who made that folder, or delete it: it is filled again from the log", err)
	}
	if c.account, err = chooseAccount(c.path("data")); err != nil {
		return nil, err
	}
	if c.bin, err = c.findPrograms(ctx, strings.TrimSpace(string(version))); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return nil, err
	}
	if err := os.Chmod(c.Dir, 0o700); err != nil { //nolint:gosec // a folder needs its search bit
		return nil, err
	}
	if fresh {
		err = c.create(ctx)
	} else {
		err = handOver(c.path("data"), c.account)
	}
	if err != nil {
		return nil, err
	}
	if c.data, err = openFolder(c.path("data")); err != nil {
		return nil, err
	}
	host := c.path("data")
	// Clients read a comma as the end of one host.
	if len(filepath.Join(host, socketName)) > maxSocketPath || strings.Contains(host, ",") {
		if host, err = c.data.shortPath(); err != nil {
			return nil, errors.Join(err, c.close())
		}
	}
	// libpq does not read + as a space.
	c.url = fmt.Sprintf("postgres://%s@/postgres?host=%s&port=5432&sslmode=disable", role,
		strings.NewReplacer("+", "%20", "%2F", "/").Replace(url.QueryEscape(host)))
	return c, nil
}

func (c *cluster) close() error { return c.data.close() }

// create runs initdb beside the data folder and renames the result, so that a
// crash leaves a whole cluster or none.
func (c *cluster) create(ctx context.Context) error {
	lock, err := c.lock(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	draft := c.path("draft")
	if err := os.RemoveAll(draft); err != nil {
		return err
	}
	if err := os.Mkdir(draft, 0o700); err != nil {
		return err
	}
	if err := handOver(draft, c.account); err != nil {
		return err
	}
	f, err := openFolder(draft)
	if err != nil {
		return err
	}
	args := []string{"--username", role, "--auth-local=trust", "--auth-host=reject", "--encoding=UTF8", "--locale=C"}
	if c.Disposable {
		args = append(args, "--no-sync")
	}
	p, err := c.start(f, lock, "initdb", args...)
	if err == nil {
		err = p.wait(ctx)
	}
	if err = errors.Join(err, f.close()); err != nil {
		return err
	}
	return os.Rename(draft, c.path("data"))
}

// launch starts the server and waits until it takes connections.
func (c *cluster) launch(ctx context.Context) (*process, error) {
	lock, err := c.lock(ctx)
	if err != nil {
		return nil, err
	}
	defer lock.Close()
	if err := c.removeStaleFiles(); err != nil {
		return nil, err
	}
	p, err := c.start(c.data, lock, "postgres", c.settings()...)
	if err != nil {
		return nil, err
	}
	for {
		conn, err := pgconn.Connect(ctx, c.url)
		if err == nil {
			_ = conn.Close(ctx) // it has shown all that it was for
			return p, nil
		}
		if lasting(err) {
			p.stop()
			return nil, fmt.Errorf("the private Postgres cannot be used: %w; unset any PG… variables that are meant for another server", err)
		}
		select {
		case <-time.After(pollInterval):
		case <-p.exited:
			return nil, p.wait(ctx)
		case <-ctx.Done():
			return nil, p.wait(ctx)
		}
	}
}

// lasting reports whether a failure to connect is more than a server that is still starting.
func lasting(err error) bool {
	const cannotConnectNow = "57P03"
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	_, unparsed := errors.AsType[*pgconn.ParseConfigError](err)
	return unparsed || refused && refusal.Code != cannotConnectNow
}

func (c *cluster) settings() []string {
	args := []string{
		"--listen_addresses=", "--port=5432",
		"--unix_socket_directories=" + socketDir, "--unix_socket_permissions=0700",
		"--wal_level=minimal", "--max_wal_senders=0", "--wal_buffers=16MB",
		"--log_checkpoints=off", "--timezone=UTC", "--jit=off",
	}
	if c.Disposable {
		args = append(args, "--fsync=off")
	}
	return args
}

// removeStaleFiles deletes the pid files of a server that was killed. Postgres
// would refuse to start if another process has that pid by now, as is common in
// containers. The caller holds the lock, so no server of this package is alive;
// one that was started by hand names another socket folder, and is left alone.
func (c *cluster) removeStaleFiles() error {
	const pidFile, socketLine = "postmaster.pid", 4
	data, err := os.OpenRoot(c.path("data"))
	if err != nil {
		return err
	}
	defer data.Close()
	text, _ := data.ReadFile(pidFile) // unreadable is as good as empty
	if lines := strings.Split(string(text), "\n"); len(lines) > socketLine+1 && lines[socketLine] != socketDir && lines[socketLine] != "" {
		return nil
	}
	return errors.Join(data.RemoveAll(pidFile), data.RemoveAll(socketName+".lock"))
}
