//go:build !windows

package durable

import (
	"errors"
	"os"
	"syscall"
)

// rename saves the look-up of the new name that [os.Rename] makes first.
func rename(from, to string) error {
	for {
		err := syscall.Rename(from, to)
		if err == nil {
			return nil
		}
		if !errors.Is(err, syscall.EINTR) {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
		}
	}
}
