// Package tiles reads, writes and serves a log in the layout of C2SP tlog-tiles.
//
// A [Reader] fetches the files of a folder or URL and trusts none of them. A
// [Tree] checks what it fetches against a root. A [Writer] appends to a folder
// durably and repairs it, and a [Handler] serves it.
package tiles

import (
	"encoding/binary"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
)

// The shape of the layout.
const (
	Height = 8           // levels of the Merkle tree in one tile
	Width  = 1 << Height // hashes in a full tile, and entries in a full bundle

	// BundleLevel is the level of the [tlog.Tile] that stands for an entry bundle.
	BundleLevel = -1
)

// The files beside the tiles.
const (
	CheckpointFile = "checkpoint"
	PolicyFile     = "policy"
)

// At returns tile n of a level as wide as a tree of a size has it. Its width is
// 0 if that tree does not reach it.
func At(level int, n, size int64) tlog.Tile {
	t := tlog.Tile{H: Height, L: level, N: n}
	switch count := countAt(level, size); {
	case n < count/Width:
		t.W = Width
	case n == count/Width:
		t.W = int(count % Width)
	}
	return t
}

// countAt returns the number of hashes or entries on a level of a tree.
func countAt(level int, size int64) int64 { return size >> (Height * max(level, 0)) }

// edgeAt returns the partial tile of a level, which may be empty.
func edgeAt(level int, size int64) tlog.Tile { return At(level, countAt(level, size)/Width, size) }

// Path returns where t is under a log's prefix, such as tile/0/x001/234.p/5.
func Path(t tlog.Tile) string {
	// Package tlog spells the height too, and calls the bundles' level "data".
	rest := strings.TrimPrefix(t.Path(), "tile/"+strconv.Itoa(t.H)+"/")
	return "tile/" + strings.Replace(rest, "data", "entries", 1)
}

// ParsePath is the inverse of [Path]. It accepts no other spelling.
func ParsePath(path string) (tlog.Tile, bool) {
	rest := strings.Replace(strings.TrimPrefix(path, "tile/"), "entries", "data", 1)
	t, err := tlog.ParseTilePath("tile/" + strconv.Itoa(Height) + "/" + rest)
	return t, err == nil && t.L < 64 && t.N >= 0 && Path(t) == path
}

// sizeLimit returns the most bytes that t can have.
func sizeLimit(t tlog.Tile) int {
	if t.L == BundleLevel {
		return t.W * (2 + events.MaxEntrySize)
	}
	return t.W * tlog.HashSize
}

// prefix returns the first t.W hashes or entries of data, if it has that many.
func prefix(t tlog.Tile, data []byte) (_ []byte, ok bool) {
	end := t.W * tlog.HashSize
	if t.L == BundleLevel {
		end = 0
		for range t.W {
			if end+2 > len(data) {
				return nil, false
			}
			end += 2 + int(binary.BigEndian.Uint16(data[end:]))
		}
	}
	if end > len(data) {
		return nil, false
	}
	return data[:end:end], true
}

func appendEntry(bundle, entry []byte) []byte {
	return append(binary.BigEndian.AppendUint16(bundle, uint16(len(entry))), entry...)
}

// split returns the entries of a well-formed bundle, which share its memory.
func split(bundle []byte) [][]byte {
	entries := make([][]byte, 0, Width)
	for len(bundle) > 0 {
		end := 2 + int(binary.BigEndian.Uint16(bundle))
		entries, bundle = append(entries, bundle[2:end:end]), bundle[end:]
	}
	return entries
}
