package index

import (
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"

	"github.com/rollbook/rollbook/internal/testenv"
)

// A crampedDisk runs out of room just when a table is written and the manifest is next.
type crampedDisk struct {
	vfs.FS
	full, refused atomic.Bool
}

func (c *crampedDisk) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	file, err := c.FS.Create(name, category)
	if err == nil && strings.Contains(name, "MANIFEST") {
		file = crampedFile{file, c}
	}
	return file, err
}

func (c *crampedDisk) GetDiskUsage(path string) (vfs.DiskUsage, error) {
	if c.full.Load() {
		return vfs.DiskUsage{}, nil
	}
	return c.FS.GetDiskUsage(path)
}

type crampedFile struct {
	vfs.File
	disk *crampedDisk
}

func (f crampedFile) Write(p []byte) (int, error) {
	if f.disk.full.Load() {
		f.disk.refused.Store(true)
		return 0, syscall.ENOSPC
	}
	return f.File.Write(p)
}

func TestAManifestWaitsForRoomWhileLookUpsGoOn(t *testing.T) {
	cramped := &crampedDisk{FS: files}
	files = cramped
	defer func() { files = cramped.FS }()
	m := newModel(t, 7)
	x := m.openIndex(t.TempDir())
	defer x.Close()
	x.Add(m.grow(200))
	m.check(x.Commit(m.size()))

	cramped.full.Store(true)
	saved, err := save(x.disk.db)
	m.check(err)
	testenv.Eventually(t, "a write that fails", cramped.refused.Load)
	x.Add(m.grow(200))
	m.check(x.Commit(m.size()))
	m.compare(x)

	cramped.full.Store(false)
	<-saved
	m.compare(x)
}
