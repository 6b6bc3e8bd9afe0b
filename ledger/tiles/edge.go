package tiles

import (
	"crypto/sha256"
	"math/bits"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
)

// An edge holds a tree's partial hash tiles, by level. They give its root, and
// every full tile hashes up to one of them.
type edge [][]byte

// levels returns how many levels of hash tiles a tree has.
func levels(size int64) int { return (bits.Len64(uint64(size)) + Height - 1) / Height }

// root folds the tree's perfect subtrees from the smallest to the largest,
// which is the Merkle Tree Hash of RFC 6962, section 2.1.
func (e edge) root() tlog.Hash {
	root, empty := tlog.Hash(sha256.Sum256(nil)), true
	for _, tile := range e {
		for len(tile) > 0 {
			start := len(tile) & (len(tile) - 1)
			if subtree := subtreeHash(tile[start:]); empty {
				root, empty = subtree, false
			} else {
				root = tlog.NodeHash(subtree, root)
			}
			tile = tile[:start]
		}
	}
	return root
}

// subtreeHash returns the root over a power of two of hashes.
func subtreeHash(hashes []byte) tlog.Hash {
	if len(hashes) == tlog.HashSize {
		return tlog.Hash(hashes)
	}
	half := len(hashes) / 2
	return tlog.NodeHash(subtreeHash(hashes[:half]), subtreeHash(hashes[half:]))
}

func hashAt(tile []byte, i int) tlog.Hash { return tlog.Hash(tile[i*tlog.HashSize:]) }

// leafHashes returns the tile of level 0 that goes with a bundle.
func leafHashes(bundle []byte) []byte {
	tile := make([]byte, 0, Width*tlog.HashSize)
	for _, entry := range split(bundle) {
		hash := events.LeafHash(entry)
		tile = append(tile, hash[:]...)
	}
	return tile
}
