package broker

import (
	"os"

	"golang.org/x/sys/unix"
)

// uncache tells the system that a file need not stay in its cache. It is only advice.
func uncache(path string) {
	if f, err := os.Open(path); err == nil {
		_ = unix.Fadvise(int(f.Fd()), 0, 0, unix.FADV_DONTNEED)
		_ = f.Close()
	}
}
