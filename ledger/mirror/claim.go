package mirror

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// checkFolder refuses a folder in which a mirror would replace files that are not its own.
func (m *Mirror) checkFolder() error {
	dir, err := filepath.Abs(m.config.Dir)
	if err != nil {
		return err
	}
	if target, err := filepath.EvalSymlinks(dir); err == nil {
		dir = target
	}
	has := func(name string) bool {
		_, err := os.Lstat(m.path(name))
		return err == nil
	}
	switch {
	case datadir.Is(dir), filepath.Base(dir) == "log" && datadir.Is(filepath.Dir(dir)):
		return fmt.Errorf("%s is a ledger's own folder; give the copy a new one", m.config.Dir)
	case has(tiles.PolicyFile) && !has(tiles.CheckpointFile) && !has(workDir):
		return fmt.Errorf("%s would be replaced by the policy that the log's operator suggests; give the copy a new folder", m.path(tiles.PolicyFile))
	}
	return nil
}
