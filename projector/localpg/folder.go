//go:build unix

package localpg

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// A folder is a data folder that is held open, so that it can be reached by
// other names than its path. That may be too long for a socket, or lead through
// folders that are closed to the user postgres.
type folder struct {
	file  *os.File
	links string // a temporary folder that holds a link to it, if one was needed
}

// Linux has a name for each open file, which leads straight to it.
const hasProc = runtime.GOOS == "linux"

func openFolder(path string) (*folder, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	return &folder{file: file}, nil
}

// inherited returns the folder's name in a child that has it as descriptor 3.
func (f *folder) inherited() string {
	if hasProc {
		return "/proc/self/fd/3"
	}
	return f.file.Name()
}

// shortPath returns a short name that this user's processes can use until close.
func (f *folder) shortPath() (path string, err error) {
	if hasProc {
		return fmt.Sprintf("/proc/%d/fd/%d", os.Getpid(), f.file.Fd()), nil
	}
	if f.links, err = os.MkdirTemp("/tmp", "rollbook-"); err != nil {
		return "", err
	}
	path = filepath.Join(f.links, "data")
	return path, os.Symlink(f.file.Name(), path)
}

func (f *folder) close() error { return errors.Join(f.file.Close(), os.RemoveAll(f.links)) }
