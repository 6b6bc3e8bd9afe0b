// These tests hold the TypeScript client against the real ledger, the Go rules and a real browser.
package web_test

import (
	"bytes"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
)

// tool returns the path of a program that "npm ci" installs.
func tool(t *testing.T, name string) string {
	t.Helper()
	testenv.Need(t, "node")
	// Go's test cache knows only the files that this process has looked at.
	for _, folder := range []string{"src", "test"} {
		testenv.Check(t, filepath.WalkDir(folder, func(path string, _ fs.DirEntry, _ error) error {
			_, err := os.Stat(path)
			return err
		}))
	}
	testenv.Must(os.Stat("package.json"))
	if _, err := os.Stat("node_modules"); err != nil && os.Getenv("CI") == "" {
		t.Skip(`run "npm ci" in api/web first, as scripts/test does`)
	}
	return testenv.Need(t, testenv.Must(filepath.Abs(filepath.Join("node_modules", ".bin", name))))
}

func command(t *testing.T, dir, program string, args ...string) *exec.Cmd {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, program), args...)
	cmd.Dir = dir
	return cmd
}

// output runs a command, and fails the test with all that it printed unless it succeeds.
func output(t *testing.T, cmd *exec.Cmd) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", cmd, err, stdout, &stderr)
	}
	return stdout
}

// bundle makes one script of a file in test/ledger, and returns its path.
func bundle(t *testing.T, file, platform string) string {
	t.Helper()
	script := filepath.Join(t.TempDir(), "bundle.mjs")
	output(t, command(t, ".", tool(t, "esbuild"), filepath.Join("test", "ledger", file),
		"--bundle", "--format=esm", "--sourcemap=inline", "--platform="+platform, "--outfile="+script))
	return script
}

// nodeTests returns the command that runs the tests of a file in test/ledger.
func nodeTests(t *testing.T, file string) *exec.Cmd {
	t.Helper()
	return command(t, ".", "node", "--enable-source-maps", "--test-reporter=spec", bundle(t, file, "node"))
}
