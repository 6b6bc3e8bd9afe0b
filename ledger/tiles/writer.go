package tiles

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

// maxScratch is the most memory for bundles that a writer keeps between appends.
const maxScratch = 32 << 20

// A Writer appends to the log in a folder. It never reads files past its tree:
// they are left over from a crash, and it replaces them as it gets there.
//
// Only one goroutine may use it at a time. Its trees may be read meanwhile.
type Writer struct {
	dir     folder
	tree    *Tree  // with its edge loaded
	bundle  []byte // the partial one
	scratch []byte
}

// NewWriter returns a writer of an empty log.
func NewWriter(dir string) *Writer {
	w := &Writer{dir: folder(dir)}
	w.tree = (&Reader{source: w.dir}).Tree(tlog.Tree{Hash: edge{}.root()})
	w.tree.edge = edge{}
	return w
}

// Resume returns a writer that goes on from a tree. Whatever it or its trees
// find damaged they repair, if need be from refill, which may be nil. A folder
// with no tiles at all is filled again at once.
func Resume(ctx context.Context, dir string, head tlog.Tree, refill Refill, log *slog.Logger) (*Writer, error) {
	w := NewWriter(dir)
	w.tree.mender = &mender{deriver{w.tree.reader, refill}, w.dir, log}
	if head.N == 0 {
		return w, nil
	}
	if !w.dir.has("tile") {
		log.Warn("the log's folder has no tiles; writing them again", "folder", dir, "entries", head.N)
		if err := w.dir.rebuild(ctx, head, refill); err != nil {
			return nil, beyondRepair(ctx, missingError(w.dir.locate("tile")), err)
		}
	}
	w.tree.head, w.tree.edge = head, nil
	if _, err := w.tree.loadEdge(ctx); err != nil {
		return nil, err
	}
	if partial := edgeAt(BundleLevel, head.N); partial.W > 0 {
		var err error
		if w.bundle, err = w.tree.Tile(ctx, partial); err != nil {
			return nil, err
		}
	}
	return w, nil
}

// rebuild writes all tiles aside, and moves them in once they give the root.
func (f folder) rebuild(ctx context.Context, head tlog.Tree, refill Refill) error {
	const stretch = Width * Width
	aside := NewWriter(f.locate(".rebuild"))
	defer func() { _ = os.RemoveAll(string(aside.dir)) }() // it only takes up room
	for from := int64(0); from < head.N; from += stretch {
		raws, err := refill.exactly(ctx, from, min(from+stretch, head.N))
		if err != nil {
			return err
		}
		entries := make([]*events.Entry, len(raws))
		for i, raw := range raws {
			entries[i] = &events.Entry{Raw: raw, Hash: events.LeafHash(raw)}
		}
		if _, err := aside.Append(entries); err != nil {
			return err
		}
	}
	if aside.tree.head != head {
		return errOtherEntries
	}
	return durable.Rename(aside.dir.locate("tile"), f.locate("tile"))
}

// Tree returns the log as far as it is written.
func (w *Writer) Tree() *Tree { return w.tree }

// Append adds entries, of which it uses Raw and Hash. When it returns, all the
// tiles of the new tree are durable, the partial ones too. After an error the
// writer is as it was.
func (w *Writer) Append(entries []*events.Entry) (tlog.Tree, error) {
	old := w.tree
	if len(entries) == 0 {
		return old.head, nil
	}
	for i, e := range entries {
		if len(e.Raw) > events.MaxEntrySize {
			return tlog.Tree{}, fmt.Errorf("entry %d has %d bytes, too many for a bundle", old.head.N+int64(i), len(e.Raw))
		}
	}
	bundles, partial := w.bundles(entries)
	hashTiles, grown := w.hashTiles(entries)
	if err := durable.WriteFiles(append(bundles, hashTiles...)); err != nil {
		return tlog.Tree{}, err
	}
	head := tlog.Tree{N: old.head.N + int64(len(entries)), Hash: grown.root()}
	w.tree = &Tree{head: head, reader: old.reader, cache: old.cache, mender: old.mender, edge: grown}
	w.bundle = slices.Clone(partial)
	return head, nil
}

// bundles returns the files that hold the entries, and the new partial bundle.
// Their memory is used again by the next call.
func (w *Writer) bundles(entries []*events.Entry) (files []durable.File, partial []byte) {
	need := len(w.bundle)
	for _, e := range entries {
		need += 2 + len(e.Raw)
	}
	buf := slices.Grow(w.scratch[:0], need)
	if cap(buf) <= maxScratch {
		w.scratch = buf
	}
	buf = append(buf, w.bundle...)
	size := w.tree.head.N
	for _, e := range entries {
		buf = appendEntry(buf, e.Raw)
		if size++; size%Width == 0 {
			files = append(files, w.dir.file(At(BundleLevel, size/Width-1, size), buf))
			buf = buf[len(buf):]
		}
	}
	if len(buf) > 0 {
		files = append(files, w.dir.file(edgeAt(BundleLevel, size), buf))
	}
	return files, buf
}

// hashTiles returns the hash tiles that the entries change, and the new edge.
func (w *Writer) hashTiles(entries []*events.Entry) (files []durable.File, grown edge) {
	const fullTile = Width * tlog.HashSize
	before := w.tree.head.N
	size := before + int64(len(entries))
	grown = make(edge, levels(size))
	copy(grown, w.tree.edge)

	added := make([]byte, 0, len(entries)*tlog.HashSize)
	for _, e := range entries {
		added = append(added, e.Hash[:]...)
	}
	for level := 0; len(added) > 0; level++ {
		row, n := slices.Concat(grown[level], added), edgeAt(level, before).N
		added, grown[level] = added[:0], nil
		for tile := range slices.Chunk(row, fullTile) {
			files = append(files, w.dir.file(At(level, n, size), tile))
			if n++; len(tile) == fullTile {
				hash := subtreeHash(tile)
				added = append(added, hash[:]...)
			} else {
				grown[level] = slices.Clone(tile)
			}
		}
	}
	return files, grown
}

func (f folder) file(t tlog.Tile, data []byte) durable.File {
	return durable.File{Path: f.locate(Path(t)), Data: data}
}

// Publish makes a signed checkpoint the folder's, durably. Its tiles must be
// there. It may run beside the other methods.
func (w *Writer) Publish(note []byte) error {
	return durable.WriteFiles([]durable.File{{Path: w.dir.locate(CheckpointFile), Data: note}})
}
