package client

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"sync"

	"github.com/gofrs/flock"
)

// A Store keeps a device's games, each as text that only grows.
// It must be safe for concurrent use.
type Store interface {
	// Load returns all that was appended under a name, or nothing.
	Load(name string) ([]byte, error)
	// Append adds whole lines, which are durable when it returns. It fails with
	// [ErrStale] unless the text has exactly size bytes, so that two windows
	// cannot give two values for one commitment.
	Append(name string, size int64, lines []byte) error
}

// ErrStale means that another [Table] has gone on with the same game.
var ErrStale = errors.New("the game has gone on in another window; sit down again")

// A MemoryStore lasts as long as its process, which suits bots and tests. The zero value is empty.
type MemoryStore struct {
	mu    sync.Mutex
	texts map[string][]byte
}

// Load implements [Store].
func (s *MemoryStore) Load(name string) ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return bytes.Clone(s.texts[name]), nil
}

// Append implements [Store].
func (s *MemoryStore) Append(name string, size int64, lines []byte) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if int64(len(s.texts[name])) != size {
		return ErrStale
	}
	if s.texts == nil {
		s.texts = map[string][]byte{}
	}
	s.texts[name] = append(s.texts[name], lines...)
	return nil
}

// A FolderStore is the path of a folder that holds a file for each game.
type FolderStore string

// Load implements [Store]. It drops a line that a crash cut short: its Append
// never returned, so nothing in it has left the device.
func (s FolderStore) Load(name string) (text []byte, err error) {
	err = s.withFile(name, func(f *os.File) error {
		all, err := io.ReadAll(f)
		text = all[:bytes.LastIndexByte(all, '\n')+1]
		if err != nil || len(text) == len(all) {
			return err
		}
		return f.Truncate(int64(len(text)))
	})
	return text, err
}

// Append implements [Store].
func (s FolderStore) Append(name string, size int64, lines []byte) error {
	return s.withFile(name, func(f *os.File) error {
		end, err := f.Seek(0, io.SeekEnd)
		if err != nil {
			return err
		}
		if end != size {
			return ErrStale
		}
		if _, err := f.Write(lines); err != nil {
			return errors.Join(err, f.Truncate(size))
		}
		if err := f.Sync(); err != nil || size > 0 {
			return err
		}
		return s.syncNames()
	})
}

// withFile holds the folder against other processes meanwhile.
func (s FolderStore) withFile(name string, use func(*os.File) error) error {
	if err := os.MkdirAll(string(s), 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(string(s), "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	// Hashed, since a match's name is the server's choice and need not suit a file system.
	file := fmt.Sprintf("%.16x.jsonl", sha256.Sum256([]byte(name)))
	f, err := os.OpenFile(filepath.Join(string(s), file), os.O_RDWR|os.O_CREATE, 0o600)
	if err == nil {
		err = errors.Join(use(f), f.Close())
	}
	return errors.Join(err, lock.Unlock())
}

// syncNames makes a new file's name durable. Windows cannot sync a folder.
func (s FolderStore) syncNames() error {
	if runtime.GOOS == "windows" {
		return nil
	}
	folder, err := os.Open(string(s))
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}
