package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestMain puts this program on the PATH as rollbook, so that tests run it as users do.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"rollbook": main})
}

// rollbook returns a run of the real program that ends with the test.
func rollbook(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	return exec.CommandContext(t.Context(), "rollbook", args...)
}

// TestScripts runs testdata/*.txtar. $TESTDATA is the project's test data.
func TestScripts(t *testing.T) {
	testdata, err := filepath.Abs(filepath.Join("..", "..", "testdata"))
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "testdata",
		RequireExplicitExec: true,
		Setup: func(env *testscript.Env) error {
			env.Setenv("TESTDATA", testdata)
			return nil
		},
	})
}

func TestEveryCommandTellsTheVersion(t *testing.T) {
	for _, c := range newRoot().Commands() {
		version := rollbook(t, c.Name(), "--version")
		version.Stderr = os.Stderr
		if out, err := version.Output(); err != nil || string(out) != "rollbook "+buildVersion()+"\n" {
			t.Errorf("%s --version: %q, %v", c.Name(), out, err)
		}
	}
}

func TestAnErrorIsOneLineOfText(t *testing.T) {
	out, err := rollbook(t, "verify", "no\x1b[2J\nsuch file").CombinedOutput()
	if text := string(out); err == nil || strings.Count(text, "\n") != 1 || strings.Contains(text, "\x1b") || !strings.Contains(text, "such file") {
		t.Errorf("%q, %v", out, err)
	}
}
