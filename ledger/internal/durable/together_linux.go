package durable

import (
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// manyFiles cost less in one sync of their file system than in one sync each.
	manyFiles = 32
	// That sync also waits for whatever other programs have written. After one that
	// took tooSlow, files are synced one by one for a while.
	tooSlow = 200 * time.Millisecond
	aWhile  = time.Minute
)

// syncsAll lists the file systems on which syncfs(2) does what an fsync of each file would.
var syncsAll = []uint32{unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC}

var lastSlow atomic.Pointer[time.Time]

// syncTogether does what can be done for all drafts at once, and returns what is
// left to do to make each durable.
func syncTogether(drafts []draft) (finish func(*os.File) error) {
	if len(drafts) >= manyFiles && syncFileSystem(drafts) {
		// There is nothing left to write, but older kernels report a failed write only to its file.
		return func(f *os.File) error {
			const all = unix.SYNC_FILE_RANGE_WAIT_BEFORE | unix.SYNC_FILE_RANGE_WRITE | unix.SYNC_FILE_RANGE_WAIT_AFTER
			return os.NewSyscallError("sync_file_range", unix.SyncFileRange(int(f.Fd()), 0, 0, all))
		}
	}
	for _, d := range drafts {
		// This only sends the data on its way. The sync promises it, and reports any error.
		_ = unix.SyncFileRange(int(d.file.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
	}
	return (*os.File).Sync
}

// syncFileSystem reports whether the drafts are on one file system, which it has synced.
func syncFileSystem(drafts []draft) bool {
	if slow := lastSlow.Load(); slow != nil && time.Since(*slow) < aWhile {
		return false
	}
	var (
		fd     = int(drafts[0].file.Fd())
		system unix.Statfs_t
		first  unix.Stat_t
	)
	elsewhere := func(d draft) bool {
		var other unix.Stat_t
		return unix.Fstat(int(d.file.Fd()), &other) != nil || other.Dev != first.Dev
	}
	if unix.Fstatfs(fd, &system) != nil || !slices.Contains(syncsAll, uint32(system.Type)) ||
		unix.Fstat(fd, &first) != nil || slices.ContainsFunc(drafts, elsewhere) {
		return false
	}
	start := time.Now()
	err := unix.Syncfs(fd)
	if time.Since(start) > tooSlow {
		lastSlow.Store(&start)
	}
	// An ext4 with no journal writes its inodes last, and this flushes the disk's cache behind them.
	return err == nil && SyncDir(filepath.Dir(drafts[0].path)) == nil
}
