//go:build unix

package localpg

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/rollbook/rollbook/internal/testenv"
)

const parentVariable = "LOCALPG_TEST_PARENT"

// nobody and stranger are two users that own nothing.
var nobody, stranger = &syscall.Credential{Uid: 65534, Gid: 65534}, &syscall.Credential{Uid: 65533, Gid: 65533}

// TestMain also serves as a program that starts a server, prints its URL and waits to be killed.
func TestMain(m *testing.M) {
	dir := os.Getenv(parentVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	s, err := Start(context.Background(), Config{Dir: dir, Disposable: true})
	if err != nil {
		fmt.Println(err)
		os.Exit(1)
	}
	fmt.Println(s.URL())
	_, _ = io.Copy(io.Discard, os.Stdin)
}

func start(t *testing.T, dir string) *Server {
	t.Helper()
	s, err := Start(t.Context(), Config{Dir: dir, Disposable: true})
	testenv.Check(t, err)
	t.Cleanup(func() { testenv.Check(t, s.Close()) })
	return s
}

func ask(ctx context.Context, url, sql string) (answer string, err error) {
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer func() { _ = conn.Close(ctx) }()
	err = conn.QueryRow(ctx, sql).Scan(&answer)
	return answer, err
}

func expect(t *testing.T, url, sql, want string) {
	t.Helper()
	if got, err := ask(t.Context(), url, sql); err != nil || got != want {
		t.Fatalf("%s: got %q, %v; want %q", sql, got, err, want)
	}
}

// idle reports whether no process of a server is left in dir.
func idle(t *testing.T, dir string) bool {
	t.Helper()
	f, err := os.Open(filepath.Join(dir, "lock"))
	testenv.Check(t, err)
	defer f.Close()
	return syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB) == nil
}

func postmaster(t *testing.T, dir string) (pid int, rest string) {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
	testenv.Check(t, err)
	first, rest, _ := strings.Cut(string(text), "\n")
	pid, err = strconv.Atoi(first)
	testenv.Check(t, err)
	return pid, rest
}

func TestServerUnderALongClosedPath(t *testing.T) {
	testenv.Need(t, "initdb")
	t.Setenv("PGPORT", "1") // the user's own settings are for another server
	if os.Geteuid() == 0 && !hasProc {
		t.Skip("only Linux lets the user postgres past a closed folder")
	}
	closed := filepath.Join(t.TempDir(), "closed")
	testenv.Check(t, os.Mkdir(closed, 0o700))
	dir := filepath.Join(closed, strings.Repeat("long, & 'odd' ", 10), "postgres")
	s := start(t, dir)

	expect(t, s.URL(), "SHOW listen_addresses", "")
	for _, folder := range []string{closed, dir, filepath.Join(dir, "data")} {
		if info, err := os.Stat(folder); err != nil || info.Mode().Perm() != 0o700 {
			t.Errorf("%s is open to others: %v, %v", folder, info.Mode(), err)
		}
	}
	if _, err := ask(t.Context(), s.URL(), "CREATE TABLE kept AS SELECT 'row' AS text"); !errors.Is(err, pgx.ErrNoRows) {
		t.Fatal(err)
	}

	pid, rest := postmaster(t, dir)
	testenv.Check(t, syscall.Kill(pid, syscall.SIGKILL))
	testenv.Eventually(t, "a new server answers", func() bool {
		_, err := ask(t.Context(), s.URL(), "SELECT text FROM kept")
		now, _ := os.ReadFile(filepath.Join(dir, "data", "postmaster.pid"))
		return err == nil && !strings.HasPrefix(string(now), strconv.Itoa(pid)+"\n")
	})
	testenv.Check(t, s.Close())
	testenv.Eventually(t, "no process is left", func() bool { return idle(t, dir) })

	// As after a container's restart: the folder was moved, and a live process
	// of the server's own user has the pid that the stale file names.
	moved := filepath.Join(t.TempDir(), "a b")
	testenv.Check(t, os.Rename(dir, moved))
	other := s.cluster.command(t.Context(), "sleep", "1000")
	testenv.Check(t, other.Start())
	t.Cleanup(func() { _ = other.Wait() })
	testenv.Check(t, os.WriteFile(filepath.Join(moved, "data", "postmaster.pid"), fmt.Appendf(nil, "%d\n%s", other.Process.Pid, rest), 0o600))
	if os.Geteuid() == 0 {
		testenv.Check(t, handOver(filepath.Join(moved, "data"), &syscall.Credential{})) // as cp -r leaves it
	}
	s = start(t, moved)
	out, err := exec.CommandContext(t.Context(), testenv.Need(t, "psql"), "-XAtc", "SELECT text FROM kept", s.URL()).CombinedOutput()
	if err != nil || string(out) != "row\n" {
		t.Errorf("psql: %q, %v", out, err)
	}
	testenv.Check(t, s.Close())

	t.Setenv("PGOPTIONS", "-c no_such_setting=1")
	if _, err = Start(t.Context(), Config{Dir: moved}); err == nil || !strings.Contains(err.Error(), "no_such_setting") {
		t.Errorf("a server that refuses every connection: %v", err)
	}

	testenv.Check(t, os.WriteFile(filepath.Join(moved, "data", "PG_VERSION"), []byte("9.6\n"), 0o600))
	_, err = Start(t.Context(), Config{Dir: moved})
	if _, ok := errors.AsType[*UnavailableError](err); !ok || !strings.Contains(err.Error(), "made by Postgres 9.6") {
		t.Errorf("a folder of another version: %v", err)
	}
}

func TestServerOfAnOrdinaryUserEndsWithItsParent(t *testing.T) {
	testenv.Need(t, "initdb")
	home, err := os.MkdirTemp("", "localpg-") //nolint:usetesting // another user must reach it
	testenv.Check(t, err)
	t.Cleanup(func() { testenv.Check(t, os.RemoveAll(home)) })
	testenv.Check(t, os.Chmod(home, 0o755))
	self, err := os.ReadFile(os.Args[0])
	testenv.Check(t, err)
	program, dir := filepath.Join(home, "parent"), filepath.Join(home, "postgres")
	testenv.Check(t, os.WriteFile(program, self, 0o755))

	parent := exec.CommandContext(t.Context(), program)
	parent.Env = append(os.Environ(), parentVariable+"="+dir)
	parent.Dir = home
	if os.Geteuid() == 0 {
		testenv.Check(t, os.Chown(home, int(nobody.Uid), int(nobody.Gid)))
		parent.SysProcAttr = &syscall.SysProcAttr{Credential: nobody}
	}
	_, err = parent.StdinPipe()
	testenv.Check(t, err)
	out, err := parent.StdoutPipe()
	testenv.Check(t, err)
	testenv.Check(t, parent.Start())
	url, err := bufio.NewReader(out).ReadString('\n')
	testenv.Check(t, err)
	url = strings.TrimSpace(url)
	expect(t, url, "SELECT current_user::text", role)

	if os.Geteuid() == 0 {
		psql := exec.CommandContext(t.Context(), testenv.Need(t, "psql"), "-Xc", "SELECT 1", url)
		psql.Dir, psql.Env, psql.SysProcAttr = home, []string{"LC_ALL=C"}, &syscall.SysProcAttr{Credential: stranger}
		if out, err := psql.CombinedOutput(); err == nil || !strings.Contains(string(out), "Permission denied") {
			t.Errorf("another user's psql: %q, %v", out, err)
		}
	}
	if idle(t, dir) {
		t.Fatal("a running server does not hold the lock")
	}
	testenv.Check(t, parent.Process.Kill())
	_ = parent.Wait() // it was killed
	testenv.Eventually(t, "no process is left", func() bool { return idle(t, dir) })
}

func TestWithoutPostgresOneLineSaysHowToGetIt(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	usual := installs
	installs = nil
	t.Cleanup(func() { installs = usual })
	dir := filepath.Join(t.TempDir(), "postgres")

	_, err := Start(t.Context(), Config{Dir: dir})
	if _, ok := errors.AsType[*UnavailableError](err); !ok || !strings.Contains(err.Error(), "apt install postgresql") || strings.Contains(err.Error(), "\n") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(dir); err == nil {
		t.Error("a folder was left behind")
	}
}
