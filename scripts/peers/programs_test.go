package peers

import (
	"bytes"
	"context"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
)

// A program is the path of an executable.
type program string

// build compiles a program at the version that go.mod selects.
func build(t *testing.T, pkg string, flags ...string) program {
	t.Helper()
	path := filepath.Join(t.TempDir(), filepath.Base(pkg))
	run(t, exec.CommandContext(t.Context(), "go", slices.Concat([]string{"build"}, flags, []string{"-o", path, pkg})...))
	return program(path)
}

// run returns a command's standard output, and fails the test if it fails.
func run(t *testing.T, c *exec.Cmd) string {
	t.Helper()
	var stderr bytes.Buffer
	c.Stderr = &stderr
	out, err := c.Output()
	if err != nil {
		t.Fatalf("%v: %v\n%s%s", c, err, out, &stderr)
	}
	return string(out)
}

// command keeps the caller's environment from a peer, which would read settings
// such as addresses from it.
func (p program) command(ctx context.Context, args ...string) *exec.Cmd {
	c := exec.CommandContext(ctx, string(p), args...)
	c.Env = []string{}
	return c
}

func (p program) run(t *testing.T, args ...string) string {
	t.Helper()
	return run(t, p.command(t.Context(), args...))
}

// start runs a server until the test ends, and shows its output if the test fails.
func (p program) start(t *testing.T, args ...string) *exec.Cmd {
	t.Helper()
	var output bytes.Buffer
	c := p.command(t.Context(), args...)
	c.Stdout, c.Stderr = &output, &output
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if _ = c.Wait(); t.Failed() {
			t.Logf("%v:\n%s", c, &output)
		}
	})
	return c
}

// freeAddress finds a port on loopback, for a peer that cannot say which it chose.
func freeAddress() string {
	listener := testenv.Must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// socketPath is short, since the path of a Unix socket has about 100 bytes at most.
func socketPath(t *testing.T) string {
	dir := testenv.Must(os.MkdirTemp("", "peer")) //nolint:usetesting // a test's own folder can be too long
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return filepath.Join(dir, "socket")
}
