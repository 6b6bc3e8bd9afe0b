//go:build faults

package durable

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rollbook/rollbook/ledger/internal/faults"
)

func TestEachStepFailsBothWays(t *testing.T) {
	for rule, want := range map[string]string{
		"before ^write ": "old", "after ^write ": "old",
		"before ^sync .*/file$": "old", "after ^sync .*/file$": "old",
		"before ^rename": "old", "after ^rename": "new",
		"before ^syncdir": "new", "after ^syncdir": "new",
	} {
		dir, control := t.TempDir(), filepath.Join(t.TempDir(), "control")
		t.Setenv(faults.Env, control)
		path := filepath.Join(dir, "file")
		if err := errors.Join(WriteFile(path, []byte("old"), 0o600), os.WriteFile(control, []byte(rule), 0o600)); err != nil {
			t.Fatal(err)
		}
		if err := WriteFile(path, []byte("new"), 0o600); !errors.Is(err, faults.ErrInjected) {
			t.Fatalf("%s: %v", rule, err)
		}
		wantFile(t, path, want)
		wantNames(t, dir, 1)
		wantNames(t, filepath.Dir(control), 2) // with the hits

		if err := errors.Join(os.Remove(control), WriteFile(path, []byte("again"), 0o600)); err != nil {
			t.Fatal(err)
		}
		wantFile(t, path, "again")
	}
}
