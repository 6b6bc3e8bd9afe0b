package tiles

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

var quiet = slog.New(slog.DiscardHandler)

func raw(i int64) []byte { return fmt.Appendf(nil, "entry %d", i) }

func entries(from, to int64) (list []*events.Entry) {
	for i := from; i < to; i++ {
		list = append(list, &events.Entry{Raw: raw(i), Hash: events.LeafHash(raw(i))})
	}
	return list
}

func refill(_ context.Context, from, to int64) (raws [][]byte, _ error) {
	for i := from; i < to; i++ {
		raws = append(raws, raw(i))
	}
	return raws, nil
}

// write returns a folder that has had a checkpoint at each size.
func write(t *testing.T, sizes ...int64) (string, *Writer) {
	dir := t.TempDir()
	w := NewWriter(dir)
	for _, size := range sizes {
		testenv.Must(w.Append(entries(w.Tree().Head().N, size)))
	}
	testenv.Check(t, w.Publish([]byte("a checkpoint\n")))
	return dir, w
}

// all returns the tiles and bundles of a tree.
func all(size int64) (list []tlog.Tile) {
	for _, tile := range tlog.NewTiles(Height, 0, size) {
		if list = append(list, tile); tile.L == 0 {
			list = append(list, At(BundleLevel, tile.N, size))
		}
	}
	return list
}

// stored is package tlog's own tree, to hold ours against.
type stored []tlog.Hash

func (s stored) ReadHashes(indexes []int64) (hashes []tlog.Hash, _ error) {
	for _, i := range indexes {
		hashes = append(hashes, s[i])
	}
	return hashes, nil
}

func TestWriterAgreesWithPackageTlog(t *testing.T) {
	dir, random := t.TempDir(), rand.New(rand.NewPCG(1, 2))
	w, reference := NewWriter(dir), stored{}
	for _, size := range []int64{1, 2, 3, 255, 256, 257, 511, 512, 1000, 65535, 65536, 65537, 66100} {
		from := w.Tree().Head().N
		for i := from; i < size; i++ {
			reference = append(reference, testenv.Must(tlog.StoredHashes(i, raw(i), reference))...)
		}
		head := testenv.Must(w.Append(entries(from, size)))
		if want := testenv.Must(tlog.TreeHash(size, reference)); head != (tlog.Tree{N: size, Hash: want}) {
			t.Fatalf("size %d: the tree is %v, not of root %v", size, head, want)
		}
		for _, tile := range tlog.NewTiles(Height, from, size) {
			if got := testenv.Must(os.ReadFile(filepath.Join(dir, Path(tile)))); !bytes.Equal(got, testenv.Must(tlog.ReadTileData(tile, reference))) {
				t.Fatalf("size %d: %s differs", size, Path(tile))
			}
		}
		tree, i := testenv.Must(Open(dir)).Tree(head), random.Int64N(size)
		testenv.Check(t, tlog.CheckRecord(testenv.Must(tlog.ProveRecord(size, i, tree.Hashes(t.Context()))), size, head.Hash, i, tlog.RecordHash(raw(i))))
		if got := testenv.Must(tree.Bundle(t.Context(), i/Width))[i%Width]; !bytes.Equal(got, raw(i)) {
			t.Fatalf("size %d: entry %d is %q", size, i, got)
		}
		if random.IntN(2) == 0 {
			w = testenv.Must(Resume(t.Context(), dir, head, nil, quiet))
		}
	}
}

func TestAppendMayBeTriedAgain(t *testing.T) {
	dir, w := write(t, 100)
	obstacle := filepath.Join(dir, "tile", "0", "001", "in the way")
	testenv.Check(t, os.MkdirAll(obstacle, 0o700))
	if _, err := w.Append(entries(100, 600)); err == nil || w.Tree().Head().N != 100 {
		t.Fatalf("the tree is %v after %v", w.Tree().Head(), err)
	}
	testenv.Check(t, os.RemoveAll(filepath.Dir(obstacle)))
	clean, _ := write(t, 100, 700)
	testenv.Must(w.Append(entries(100, 700)))
	wantSame(t, dir, clean, 700)
}

func TestLeftoversOfAnotherTreeAreReplaced(t *testing.T) {
	dir, w := write(t, 300)
	head := w.Tree().Head()
	testenv.Must(w.Append(entries(5000, 5500)))
	testenv.Must(testenv.Must(Resume(t.Context(), dir, head, nil, quiet)).Append(entries(300, 800)))
	clean, _ := write(t, 800)
	wantSame(t, dir, clean, 800)
}

func wantSame(t *testing.T, dir, clean string, size int64) {
	t.Helper()
	for _, tile := range all(size) {
		got, err := os.ReadFile(filepath.Join(dir, Path(tile)))
		if !bytes.Equal(got, testenv.Must(os.ReadFile(filepath.Join(clean, Path(tile))))) {
			t.Fatalf("%s differs: %v", Path(tile), err)
		}
	}
}

var damages = map[string]func(path string) error{
	"flipped": edit(func(data []byte) []byte { data[len(data)-1] ^= 1; return data }),
	"cut":     edit(func(data []byte) []byte { return data[:len(data)-1] }),
	"empty":   edit(func([]byte) []byte { return nil }),
	"long":    edit(func(data []byte) []byte { return append(data, make([]byte, 32)...) }),
	"missing": os.Remove,
}

func edit(change func([]byte) []byte) func(string) error {
	return func(path string) error { return os.WriteFile(path, change(testenv.Must(os.ReadFile(path))), 0o600) }
}

func readAll(ctx context.Context, tree *Tree) error {
	for _, tile := range all(tree.Head().N) {
		if _, err := tree.Tile(ctx, tile); err != nil {
			return err
		}
	}
	return nil
}

func TestEachDamagedFileIsNamedAndRepaired(t *testing.T) {
	const size = 600
	dir, w := write(t, size)
	clean, _ := write(t, size)
	head := w.Tree().Head()
	for _, tile := range all(size) {
		for how, damage := range damages {
			path := filepath.Join(dir, Path(tile))
			testenv.Check(t, damage(path))

			err := readAll(t.Context(), testenv.Must(Open(dir)).Tree(head))
			_, fault := errors.AsType[*events.Fault](err)
			if missing := errors.Is(err, fs.ErrNotExist); err == nil || !strings.Contains(err.Error(), path+" is") || missing == fault || missing != (how == "missing") {
				t.Fatalf("%s %s: %v", how, Path(tile), err)
			}

			testenv.Check(t, readAll(t.Context(), testenv.Must(Resume(t.Context(), dir, head, refill, quiet)).Tree()))
			wantSame(t, dir, clean, size)
		}
	}
}

func TestAnyMixOfDamageIsRepaired(t *testing.T) {
	const size = 66_000 // with a full tile on level 1
	dir, w := write(t, size)
	clean, _ := write(t, size)
	random, kinds := rand.New(rand.NewPCG(3, 4)), []string{"flipped", "cut", "missing"}
	for range 3 {
		for _, tile := range all(size) {
			if rare := tile.L > 0 || tile.W < Width; rare && random.IntN(4) > 0 || random.IntN(20) == 0 {
				testenv.Check(t, damages[kinds[random.IntN(len(kinds))]](filepath.Join(dir, Path(tile))))
			}
		}
		testenv.Check(t, readAll(t.Context(), testenv.Must(Resume(t.Context(), dir, w.Tree().Head(), refill, quiet)).Tree()))
		wantSame(t, dir, clean, size)
	}
}

func TestAWrongRefillChangesNothing(t *testing.T) {
	shifted := func(ctx context.Context, from, to int64) ([][]byte, error) { return refill(ctx, from+1, to+1) }
	short := func(ctx context.Context, from, to int64) ([][]byte, error) { return refill(ctx, from, to-1) }
	for _, lost := range []string{"tile", "tile/entries/000", "tile/entries/001.p"} {
		for _, wrong := range []Refill{nil, shifted, short} {
			dir, w := write(t, 300)
			testenv.Check(t, os.RemoveAll(filepath.Join(dir, lost)))
			w, err := Resume(t.Context(), dir, w.Tree().Head(), wrong, quiet)
			if err == nil {
				err = readAll(t.Context(), w.Tree())
			}
			if _, ok := errors.AsType[*DamageError](err); !ok || !strings.Contains(err.Error(), filepath.FromSlash(lost)) || folder(dir).has(lost) {
				t.Errorf("without %s: %v", lost, err)
			}
		}
	}
}

func TestMissingFilesComeBackUnasked(t *testing.T) {
	clean, _ := write(t, 900)
	for _, lost := range []string{".", "tile/entries", "tile/0", "tile/0/001"} {
		dir, w := write(t, 900)
		testenv.Check(t, os.RemoveAll(filepath.Join(dir, lost)))
		testenv.Check(t, testenv.Must(Resume(t.Context(), dir, w.Tree().Head(), refill, quiet)).Tree().Complete(t.Context()))
		wantSame(t, dir, clean, 900)
	}
}

func TestPruneKeepsOnlyThePartialTilesOfTheEdge(t *testing.T) {
	dir, w := write(t, 10, 200, 300, 520, 530)
	partials := func() (paths []string) {
		for _, path := range testenv.Must(filepath.Glob(filepath.Join(dir, "tile", "*", "*.p", "*"))) {
			paths = append(paths, filepath.ToSlash(testenv.Must(filepath.Rel(filepath.Join(dir, "tile"), path))))
		}
		return paths
	}
	testenv.Check(t, w.Prune(t.Context(), 0, 300))
	if !slices.Contains(partials(), "entries/001.p/44") || slices.Contains(partials(), "entries/000.p/10") {
		t.Errorf("up to 300, there are %v", partials())
	}
	testenv.Check(t, w.Prune(t.Context(), 300, 530))
	want := []string{"0/002.p/18", "0/002.p/8", "1/000.p/1", "1/000.p/2", "entries/002.p/18", "entries/002.p/8"}
	if !slices.Equal(partials(), want) {
		t.Errorf("there are %v", partials())
	}
}

func TestPruneCrossesFoldersAndDeletesOnlyOldDrafts(t *testing.T) {
	dir, longAgo := t.TempDir(), time.Now().Add(-2*draftLife)
	stays := map[string]bool{
		"999": true, "999.p/7": false, "x001/000": true, "x001/000.p/7": false, "x001/001.p/7": true, // it has no full tile
		"x001/.002.1f.draft": false, "x001/.002.2f.draft": true, "x001/notes": true,
	}
	for name := range stays {
		path := filepath.Join(dir, "tile", "0", name)
		testenv.Check(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)))
		if !strings.Contains(name, "2f") {
			testenv.Check(t, os.Chtimes(path, longAgo, longAgo))
		}
	}
	testenv.Check(t, NewWriter(dir).Prune(t.Context(), 990*Width, 1002*Width))
	for name, want := range stays {
		if folder(dir).has("tile/0/"+name) != want {
			t.Errorf("whether %s stays is not %v", name, want)
		}
	}
}

func TestPaths(t *testing.T) {
	for path, tile := range map[string]tlog.Tile{
		"tile/0/x001/x234/067":   {H: Height, N: 1234067, W: Width},
		"tile/2/000.p/1":         edgeAt(2, 70_000),
		"tile/1/001.p/17":        edgeAt(1, 70_000),
		"tile/entries/273.p/112": edgeAt(BundleLevel, 70_000),
	} {
		if got, ok := ParsePath(path); !ok || got != tile || Path(tile) != path {
			t.Errorf("%s is %v, and %v is %s", path, got, tile, Path(tile))
		}
	}
	for _, path := range []string{
		"", "tile", "0/000", "tile/data/000", "tile/00/000", "tile/64/000", "tile/0/0", "tile/0/x000/001", "tile/0/000.p/0",
		"tile/0/000.p/256", "tile/0/000.p/01", "tile/0/000/", "tile/0/../../keys", "tile/8/0/000", "tile/0.p/1",
		"tile/0/x999/x999/x999/x999/x999/x999/999",
	} {
		if tile, ok := ParsePath(path); ok {
			t.Errorf("%q is taken for %v", path, tile)
		}
	}
}
