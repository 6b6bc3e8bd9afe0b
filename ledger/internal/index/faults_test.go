//go:build faults

package index

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/rollbook/rollbook/ledger/internal/faults"
)

func TestAFailedCommitLosesAndRepeatsNothing(t *testing.T) {
	m, control := newModel(t, 6), filepath.Join(t.TempDir(), "control")
	t.Setenv(faults.Env, control)
	x := m.openIndex(t.TempDir())
	defer x.Close()
	for _, rule := range []string{"before index commit", "after index commit"} {
		m.check(os.WriteFile(control, []byte(rule), 0o600))
		x.Add(m.grow(200))
		if err := x.Commit(m.size()); !errors.Is(err, faults.ErrInjected) {
			t.Fatalf("%s: %v", rule, err)
		}
		m.compare(x)
		m.check(errors.Join(os.Remove(control), x.Commit(m.size())))
		m.compare(x)
	}
}
