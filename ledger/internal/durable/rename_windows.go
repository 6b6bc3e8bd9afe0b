package durable

import (
	"errors"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// rename waits a while for readers, since Windows replaces no file that is open.
func rename(from, to string) error {
	for pause := time.Millisecond; ; pause *= 2 {
		err := moveThrough(from, to)
		if err == nil {
			return nil
		}
		busy := errors.Is(err, windows.ERROR_ACCESS_DENIED) || errors.Is(err, windows.ERROR_SHARING_VIOLATION)
		if !busy || pause > time.Second {
			return &os.LinkError{Op: "rename", Old: from, New: to, Err: err}
		}
		time.Sleep(pause)
	}
}

func moveThrough(from, to string) error {
	wideFrom, err := windows.UTF16PtrFromString(from)
	if err != nil {
		return err
	}
	wideTo, err := windows.UTF16PtrFromString(to)
	if err != nil {
		return err
	}
	return windows.MoveFileEx(wideFrom, wideTo, windows.MOVEFILE_REPLACE_EXISTING|windows.MOVEFILE_WRITE_THROUGH)
}
