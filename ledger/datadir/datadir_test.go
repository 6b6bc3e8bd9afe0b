package datadir_test

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/datadir"
)

func initIn(path string) (*datadir.Dir, error) {
	return datadir.Init(path, "example.org/log", beacon.Quicknet(), []string{"http://127.0.0.1:1"})
}

func write(t *testing.T, path string, text []byte) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, text, 0o600)); err != nil {
		t.Fatal(err)
	}
}

func contents(root string) map[string]string {
	files := map[string]string{}
	_ = filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			files[path] = string(testenv.Must(os.ReadFile(path)))
		}
		return nil
	})
	return files
}

func TestACopyOfTwoFilesIsTheSameLog(t *testing.T) {
	first, path := testenv.Must(initIn(t.TempDir())), t.TempDir()
	for _, name := range []string{"keys.json", "settings.json"} {
		windows := "\ufeff" + strings.ReplaceAll(string(testenv.Must(os.ReadFile(first.Path(name)))), "\n", "\r\n")
		write(t, filepath.Join(path, name), []byte(windows))
	}
	second := testenv.Must(datadir.Open(path))
	if second.Genesis != first.Genesis || second.DealerKey != first.DealerKey || second.PseudonymKey != first.PseudonymKey || len(second.Relays) != 1 {
		t.Error("the copy differs")
	}
	if other := testenv.Must(initIn(t.TempDir())); other.DealerKey == first.DealerKey || first.DealerKey == first.PseudonymKey {
		t.Error("keys are shared")
	}
	if printed := fmt.Sprintf("%v %+v", first, first); printed != first.Path()+" "+first.Path() {
		t.Errorf("a folder prints as %s", printed)
	}
}

func TestInitNeverOverwrites(t *testing.T) {
	for _, name := range []string{"keys.json", "settings.json", "signed", "nats/x", "log/checkpoint"} {
		path := t.TempDir()
		write(t, filepath.Join(path, name), []byte("precious"))
		before := contents(path)
		if _, err := initIn(path); err == nil || !maps.Equal(before, contents(path)) {
			t.Errorf("a folder with %s: %v", name, err)
		}
	}
	path := t.TempDir()
	var made atomic.Int32
	var racing sync.WaitGroup
	for range 4 {
		racing.Go(func() {
			if _, err := initIn(path); err == nil {
				made.Add(1)
			}
		})
	}
	racing.Wait()
	if _, err := datadir.Open(path); err != nil || made.Load() != 1 {
		t.Errorf("%d inits at once succeeded: %v", made.Load(), err)
	}
}

func TestOpenRefusesAndTouchesNothing(t *testing.T) {
	replace := func(name, old, with string) func(*datadir.Dir) error {
		return func(d *datadir.Dir) error {
			return os.WriteFile(d.Path(name), bytes.Replace(testenv.Must(os.ReadFile(d.Path(name))), []byte(old), []byte(with), 1), 0o600)
		}
	}
	cases := map[string]func(*datadir.Dir) error{
		"upgrade rollbook":         replace("settings.json", `"format": 1`, `"format": 2, "novelty": true`),
		"settings.json is damaged": replace("settings.json", `"period": 3`, `"period": 1`),
		"keys.json is missing":     func(d *datadir.Dir) error { return os.Remove(d.Path("keys.json")) },
		"no settings.json":         func(d *datadir.Dir) error { return os.Remove(d.Path("settings.json")) },
		"is not the key of the log": func(d *datadir.Dir) error {
			return os.Rename(testenv.Must(initIn(t.TempDir())).Path("keys.json"), d.Path("keys.json"))
		},
		"keys.json is damaged": func(d *datadir.Dir) error {
			flipped := d.DealerKey
			flipped[7] ^= 1
			return replace("keys.json", fmt.Sprintf("%x", d.DealerKey), fmt.Sprintf("%x", flipped))(d)
		},
	}
	if runtime.GOOS != "windows" {
		cases["chmod 600"] = func(d *datadir.Dir) error { return os.Chmod(d.Path("keys.json"), 0o640) }
	}
	for says, spoil := range cases {
		d := testenv.Must(initIn(t.TempDir()))
		if err := spoil(d); err != nil {
			t.Fatal(err)
		}
		before := contents(d.Path())
		if _, err := datadir.Open(d.Path()); err == nil || !strings.Contains(err.Error(), says) || !maps.Equal(before, contents(d.Path())) {
			t.Errorf("expected an error that says %q, and no change: %v", says, err)
		}
	}
	if _, err := datadir.Open(filepath.Join(t.TempDir(), "absent")); !errors.Is(err, datadir.ErrNoLog) {
		t.Errorf("no folder: %v", err)
	}
}

func TestOneProcessAtATime(t *testing.T) {
	d := testenv.Must(initIn(t.TempDir()))
	unlock := testenv.Must(d.Lock())
	if _, err := testenv.Must(datadir.Open(d.Path())).Lock(); err == nil || !d.Locked() {
		t.Error("a second lock was given")
	}
	if unlock(); d.Locked() {
		t.Error("the lock stays")
	}
}

func TestThePublishedPolicyPinsThisLog(t *testing.T) {
	d, other := testenv.Must(initIn(t.TempDir())), testenv.Must(initIn(t.TempDir()))
	own := "log " + d.Genesis.Key + "\nquorum none\n"
	if published := contents(d.Path("log")); len(published) != 1 || published[d.Path("log", "policy")] != own {
		t.Errorf("log/ holds %v", published)
	}
	given := "# ours\n" + own
	if p := testenv.Must(d.SetPolicy(testenv.Must(trust.ParsePolicy([]byte(given))))); p.String() != given || contents(d.Path("log"))[d.Path("log", "policy")] != given {
		t.Errorf("the operator's policy became %q", p)
	}
	if _, err := other.SetPolicy(testenv.Must(trust.ParsePolicy([]byte(given)))); err == nil {
		t.Error("another log's policy was published")
	}
}
