package durable

import (
	"os"

	"golang.org/x/sys/unix"
)

// startWriting has the kernel send a file's data to the disk now, so that a
// later sync finds little to wait for. It promises nothing: the sync does, and
// still reports any error.
func startWriting(f *os.File) {
	_ = unix.SyncFileRange(int(f.Fd()), 0, 0, unix.SYNC_FILE_RANGE_WRITE)
}
