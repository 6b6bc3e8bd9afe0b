package tiles

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/ledger/internal/durable"
)

const (
	tilesInDir    = 1000 // which are named by three digits
	partialSuffix = ".p" // of the folder of a tile's partial ones

	// draftLife is the age at which an unfinished write is taken for a crash's.
	draftLife = 10 * time.Minute
)

// Prune deletes the partial tiles that were superseded as the log grew from one
// published size to another, and what crashes have left beside them. It may run
// beside the writer's other methods.
func (w *Writer) Prune(ctx context.Context, from, to int64) error {
	return w.dir.walk(ctx, from, to, func(tile tlog.Tile, has holding) error {
		if !has.full || !has.partials {
			return nil
		}
		return os.RemoveAll(w.dir.locate(Path(tile)) + partialSuffix)
	})
}

// Complete repairs each full tile that is missing from the folder of a writer's
// tree, for the sake of a static web server. It reads only the files' names.
func (t *Tree) Complete(ctx context.Context) error {
	if t.mender == nil {
		return errors.ErrUnsupported
	}
	list(string(t.mender.dir)) // for the checkpoint's drafts
	return t.mender.dir.walk(ctx, 0, t.head.N, func(tile tlog.Tile, has holding) error {
		if has.full {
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

// A holding says which files of one tile a folder has.
type holding struct{ full, partials bool }

// walk visits the tiles that are full at one size and were not at another.
func (f folder) walk(ctx context.Context, from, to int64, visit func(tlog.Tile, holding) error) error {
	for level := BundleLevel; level < levels(to); level++ {
		var held *[tilesInDir]holding
		for n, end := edgeAt(level, from).N, edgeAt(level, to).N; n < end; n++ {
			tile := At(level, n, to)
			if held == nil || n%tilesInDir == 0 {
				held = list(filepath.Dir(f.locate(Path(tile))))
			}
			if err := cmp.Or(ctx.Err(), visit(tile, held[n%tilesInDir])); err != nil {
				return err
			}
		}
	}
	return nil
}

// list also deletes old drafts. A folder that cannot be read counts as empty.
func list(dir string) *[tilesInDir]holding {
	var held [tilesInDir]holding
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		name, partial := strings.CutSuffix(file.Name(), partialSuffix)
		switch n, err := strconv.ParseUint(name, 10, 0); {
		case durable.IsDraft(name) && olderThan(file, draftLife):
			_ = os.Remove(filepath.Join(dir, name)) // it only takes up room
		case err != nil || len(name) != 3:
		case partial:
			held[n].partials = true
		default:
			held[n].full = true
		}
	}
	return &held
}

func olderThan(file fs.DirEntry, age time.Duration) bool {
	info, err := file.Info()
	return err == nil && time.Since(info.ModTime()) > age
}
