package devbeacon

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

// stored is the file beacon.json.
type stored struct {
	Key     events.Seed `json:"key"`
	Genesis int64       `json:"genesis"` // Unix seconds
	Period  int64       `json:"period"`  // seconds
}

// Open returns the chain that is kept in a folder, or starts one there whose
// first round is due at once. A period of 0 is the folder's, or else one second.
// A nil clock is the system's.
func Open(dir string, period time.Duration, now func() time.Time) (*Beacon, error) {
	if err := durable.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	// Two processes that start together must not each make a chain.
	lock := flock.New(filepath.Join(dir, "beacon.lock"))
	if err := lock.Lock(); err != nil {
		return nil, err
	}
	defer lock.Close()

	path := filepath.Join(dir, "beacon.json")
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return create(path, cmp.Or(period, time.Second), now)
	} else if err != nil {
		return nil, err
	}
	var s stored
	if json.Unmarshal(text, &s) != nil || s.Key == (events.Seed{}) || s.Genesis == 0 {
		return nil, fmt.Errorf("%s is damaged; restore it, or start a new chain in a new folder", path)
	}
	kept := time.Duration(s.Period) * time.Second
	if period != 0 && period != kept {
		return nil, fmt.Errorf("the chain in %s has a period of %v, not %v; keep that, or start a new chain in a new folder", dir, kept, period)
	}
	return New(s.Key, time.Unix(s.Genesis, 0), kept, now)
}

func create(path string, period time.Duration, now func() time.Time) (*Beacon, error) {
	if now == nil {
		now = time.Now
	}
	var key events.Seed
	rand.Read(key[:])
	b, err := New(key, now(), period, now)
	if err != nil {
		return nil, err
	}
	text, err := json.Marshal(stored{key, b.chain.Genesis, b.chain.Period})
	if err != nil {
		return nil, err
	}
	if err := durable.WriteFile(path, append(text, '\n'), 0o600); err != nil {
		return nil, err
	}
	return b, nil
}
