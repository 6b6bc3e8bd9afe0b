// Package durable writes files so that a crash or a power cut leaves each one
// either as it was or whole, and so that a write which has returned is kept.
//
// Each step passes a point of package faults, named by its verb and the final
// path with forward slashes: "write PATH", "sync PATH", "rename PATH",
// "mkdir DIR" and "syncdir DIR".
package durable

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/rollbook/rollbook/ledger/internal/faults"
)

// WriteFile replaces the file at path, whose folder must exist. After an error
// the file is the old one or the new one, and may change back in a power cut.
func WriteFile(path string, data []byte, perm fs.FileMode) error {
	d, err := newDraft(File{path, data}, perm)
	if err != nil {
		return err
	}
	if err := d.commit((*os.File).Sync); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(path))
}

// MkdirAll makes a folder and those above it.
func MkdirAll(dir string, perm fs.FileMode) error {
	if info, err := os.Stat(dir); err == nil && info.IsDir() {
		return nil
	}
	parent := filepath.Dir(filepath.Clean(dir))
	if parent != dir {
		if err := MkdirAll(parent, perm); err != nil {
			return err
		}
	}
	err := step("mkdir", dir, func() error { return os.MkdirAll(dir, perm) })
	if err == nil {
		err = SyncDir(parent)
	}
	if err != nil {
		removeEmptyDir(dir) // or the next try would take it for durable
	}
	return err
}

func removeEmptyDir(dir string) {
	if info, err := os.Lstat(dir); err == nil && info.IsDir() {
		_ = os.Remove(dir)
	}
}

// Rename moves a file or folder to another name in the same folder.
func Rename(from, to string) error {
	if err := step("rename", to, func() error { return rename(from, to) }); err != nil {
		return err
	}
	return SyncDir(filepath.Dir(to))
}

// SyncDir makes the names in a folder durable.
func SyncDir(dir string) error {
	return step("syncdir", dir, func() error {
		if runtime.GOOS == "windows" {
			return nil // it cannot sync a folder; there, rename writes through
		}
		f, err := os.Open(dir)
		if err != nil {
			return err
		}
		return errors.Join(f.Sync(), f.Close())
	})
}

const draftSuffix = ".draft"

// IsDraft reports whether a file's name is that of an unfinished write, which a
// crash can leave beside the file that it was meant to replace.
func IsDraft(name string) bool {
	return strings.HasPrefix(name, ".") && strings.HasSuffix(name, draftSuffix)
}

// A draft is a file's new content under a temporary name, not yet synced.
type draft struct {
	file *os.File
	path string
}

func newDraft(f File, perm fs.FileMode) (draft, error) {
	dir, name := filepath.Split(f.Path)
	temporary := fmt.Sprintf("%s.%s.%x%s", dir, name, rand.Uint64(), draftSuffix)
	file, err := os.OpenFile(temporary, os.O_WRONLY|os.O_CREATE|os.O_EXCL, perm)
	if err != nil {
		return draft{}, err
	}
	d := draft{file, f.Path}
	err = step("write", f.Path, func() error {
		_, err := file.Write(f.Data)
		return err
	})
	if err != nil {
		d.discard()
		return draft{}, err
	}
	return d, nil
}

// commit syncs the draft and gives it its name, or else discards it.
func (d draft) commit(sync func(*os.File) error) error {
	err := step("sync", d.path, func() error { return sync(d.file) })
	if err == nil {
		err = d.file.Close()
	}
	if err == nil {
		err = step("rename", d.path, func() error { return rename(d.file.Name(), d.path) })
	}
	if err != nil {
		d.discard()
	}
	return err
}

func (d draft) discard() {
	_ = d.file.Close()
	_ = os.Remove(d.file.Name())
}

func step(verb, path string, op func() error) error {
	return faults.Do(verb+" "+filepath.ToSlash(path), op)
}
