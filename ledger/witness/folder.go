package witness

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/gofrs/flock"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

// What a witness keeps in its data folder.
const (
	lockFile    = "witness.lock"
	keyFile     = "witness.key"
	heldDir     = "checkpoints"
	evidenceDir = "evidence"
)

// A folder is a witness's data folder, locked against other processes: two
// with one key could each cosign one side of a fork.
type folder struct {
	dir      string
	lock     *flock.Flock
	name     string
	cosigner *trust.Cosigner
}

type storedKey struct {
	Name string     `json:"name"`
	Seed events.Hex `json:"seed"`
}

func openFolder(dir, name string) (*folder, error) {
	if err := durable.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	f := &folder{dir: dir, lock: flock.New(filepath.Join(dir, lockFile))}
	if locked, err := f.lock.TryLock(); err != nil {
		return nil, err
	} else if !locked {
		return nil, fmt.Errorf("another witness is using %s; stop it, or give this one a folder of its own", dir)
	}
	if err := f.loadKey(name); err != nil {
		return nil, errors.Join(err, f.close())
	}
	return f, nil
}

func (f *folder) close() error { return f.lock.Unlock() }

func (f *folder) loadKey(name string) error {
	path := filepath.Join(f.dir, keyFile)
	text, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return f.makeKey(name)
	} else if err != nil {
		return err
	}
	var key storedKey
	// The parser's error is left out, because it may quote the key.
	if json.Unmarshal(text, &key) != nil || len(key.Seed) != ed25519.SeedSize {
		return fmt.Errorf("%s is damaged; restore that file alone, or start a new witness in a new folder", path)
	}
	if name != "" && name != key.Name {
		return fmt.Errorf("the witness in %s is named %q, not %q; leave the name out, or use a new folder", f.dir, key.Name, name)
	}
	held := filepath.Join(f.dir, heldDir)
	if _, err := os.Stat(held); err != nil {
		return fmt.Errorf("%w: a key without its checkpoints could cosign a fork; start a new witness in a new folder", err)
	}
	// A process that was killed may have left a checkpoint that is not durable yet.
	if err := durable.SyncDir(held); err != nil {
		return err
	}
	return f.use(key)
}

// makeKey writes the key last, so a folder that has one is complete.
func (f *folder) makeKey(name string) error {
	if name == "" {
		name = "witness-" + strings.ToLower(rand.Text()[:8])
	}
	key := storedKey{name, make(events.Hex, ed25519.SeedSize)}
	rand.Read(key.Seed)
	if err := f.use(key); err != nil {
		return err
	}
	text, err := json.Marshal(key)
	if err != nil {
		return err
	}
	if err := durable.MkdirAll(filepath.Join(f.dir, heldDir), 0o700); err != nil {
		return err
	}
	return durable.WriteFile(filepath.Join(f.dir, keyFile), append(text, '\n'), 0o600)
}

func (f *folder) use(key storedKey) (err error) {
	if key.Name == "none" {
		return errors.New(`a witness cannot be named "none", which in a policy means no witness`)
	}
	f.name = key.Name
	f.cosigner, err = trust.NewCosigner(key.Name, ed25519.NewKeyFromSeed(key.Seed))
	return err
}

func (f *folder) heldPath(origin string) string {
	return filepath.Join(f.dir, heldDir, originHash(origin))
}

func (f *folder) store(c trust.Checkpoint) error {
	return durable.WriteFile(f.heldPath(c.Origin), c.Note, 0o644)
}

// evidence lists the files of evidence whose names have a prefix, and makes
// their folder, whose presence alone then shows that there is something to read.
func (f *folder) evidence(prefix string) ([]string, error) {
	dir := filepath.Join(f.dir, evidenceDir)
	if err := durable.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return fs.Glob(os.DirFS(dir), prefix+"-*")
}
