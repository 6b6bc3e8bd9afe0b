package broker

import (
	"fmt"
	"os"
	"path/filepath"
	"sort"

	"github.com/rollbook/rollbook/ledger/internal/stream"
)

// spentFiles follows the files of the stream as NATS fills them. Play never reads
// a full one, and yet they would take half of the system's cache from the tiles.
// Should NATS name them otherwise, none is found, and only speed is lost.
type spentFiles struct {
	dir  string
	next int // NATS numbers them from 1
}

func newSpentFiles(storeDir string) *spentFiles {
	s := &spentFiles{dir: filepath.Join(storeDir, "jetstream", streamAccount, "streams", stream.Name, "msgs")}
	s.next = 1 + sort.Search(1<<30, func(n int) bool { return !s.exists(n + 2) })
	return s
}

func (s *spentFiles) path(n int) string { return filepath.Join(s.dir, fmt.Sprintf("%d.blk", n)) }

func (s *spentFiles) exists(n int) bool {
	_, err := os.Stat(s.path(n))
	return err == nil
}

// take returns the files that have become full since the last call.
func (s *spentFiles) take() (paths []string) {
	for ; s.exists(s.next + 1); s.next++ {
		paths = append(paths, s.path(s.next))
	}
	return paths
}
