package tiles

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/ledger/internal/durable"
)

// draftLife is the age at which an unfinished write is taken for a crash's.
const draftLife = 10 * time.Minute

// Prune deletes the partial tiles that were superseded as the log grew from one
// published size to another, and what crashes have left beside them. It may run
// beside the writer's other methods.
func (w *Writer) Prune(ctx context.Context, from, to int64) error {
	return w.dir.walk(ctx, from, to, func(_ tlog.Tile, path string, beside listing) error {
		name := filepath.Base(path)
		if !beside[name] || !beside[name+".p"] {
			return nil
		}
		return os.RemoveAll(path + ".p")
	})
}

// Complete repairs each full tile that is missing from the folder of a writer's
// tree, for the sake of a static web server. It reads only the files' names.
func (t *Tree) Complete(ctx context.Context) error {
	if t.mender == nil {
		return errors.ErrUnsupported
	}
	list(string(t.mender.dir)) // for the checkpoint's drafts
	return t.mender.dir.walk(ctx, 0, t.head.N, func(tile tlog.Tile, path string, beside listing) error {
		if beside[filepath.Base(path)] {
			return nil
		}
		_, err := t.read(ctx, tile)
		return err
	})
}

// Cover writes the partial tiles of an earlier size that the folder of a writer's
// tree lacks, as it does if no append ended there.
func (t *Tree) Cover(ctx context.Context, size int64) error {
	if t.mender == nil {
		return errors.ErrUnsupported
	}
	var files []durable.File
	for level := BundleLevel; level < levels(size); level++ {
		tile := edgeAt(level, size)
		if tile.W == 0 || t.mender.dir.has(Path(tile)) {
			continue
		}
		data, err := t.Tile(ctx, tile)
		if err != nil {
			return err
		}
		files = append(files, t.mender.dir.file(tile, data))
	}
	return durable.WriteFiles(files)
}

// A listing holds the names in a folder.
type listing map[string]bool

// walk visits the tiles that are full at one size and were not at another.
func (f folder) walk(ctx context.Context, from, to int64, visit func(tlog.Tile, string, listing) error) error {
	var dir string
	var names listing
	for level := BundleLevel; level < levels(to); level++ {
		for n := edgeAt(level, from).N; n < edgeAt(level, to).N; n++ {
			if err := ctx.Err(); err != nil {
				return err
			}
			tile := At(level, n, to)
			path := f.locate(Path(tile))
			if filepath.Dir(path) != dir {
				dir = filepath.Dir(path)
				names = list(dir)
			}
			if err := visit(tile, path, names); err != nil {
				return err
			}
		}
	}
	return nil
}

// list also deletes old drafts. A folder that cannot be read counts as empty.
func list(dir string) listing {
	files, _ := os.ReadDir(dir)
	names := make(listing, len(files))
	for _, file := range files {
		names[file.Name()] = true
		if durable.IsDraft(file.Name()) && olderThan(file, draftLife) {
			_ = os.Remove(filepath.Join(dir, file.Name())) // it only takes up room
		}
	}
	return names
}

func olderThan(file fs.DirEntry, age time.Duration) bool {
	info, err := file.Info()
	return err == nil && time.Since(info.ModTime()) > age
}
