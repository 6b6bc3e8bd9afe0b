// Package beacon checks the beacons of a drand chain in the scheme
// bls-unchained-g1-rfc9380, singly and in batches, as section 2 of
// docs/protocol.md asks. The times of rounds are methods of [events.Chain].
package beacon

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"

	"github.com/rollbook/rollbook/events"
)

// Scheme is drand's name for the one kind of chain that a log can anchor in.
const Scheme = "bls-unchained-g1-rfc9380"

// Quicknet returns the League of Entropy's chain, which every verifier trusts.
func Quicknet() events.Chain { return quicknet }

var quicknet = events.Chain{
	Hash: events.Hash(mustHex("52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971")),
	Key: [96]byte(mustHex("83cf0f2896adee7eb8b5f01fcad3912212c437e0073e911fb90022d3e760183c" +
		"8c4b450b6a0a6c3ac6a5776a2d1064510d1fec758c921cc22b0e17e63aaf4bcb" +
		"5ed66304de9cf809bd274ca73bab4af5a6e9c76a4bc09e76eae8991ef5ece45a")),
	Genesis: 1692803367,
	Period:  3,
	Group:   events.Hash(mustHex("f477d5c89f21a17c863a7f937c6a6d15859414d2be09cd448d4279af331c5d3e")),
	ID:      "quicknet",
}

func mustHex(text string) []byte {
	b, err := hex.DecodeString(text)
	if err != nil {
		panic(err)
	}
	return b
}

// Hash returns the hash that a chain's other fields give it:
//
//	SHA-256(u32(period) ‖ u64(genesis) ‖ key ‖ group ‖ id)
//
// As in drand, the id "default" counts as empty.
func Hash(c *events.Chain) events.Hash {
	parts := binary.BigEndian.AppendUint32(nil, uint32(c.Period))
	parts = binary.BigEndian.AppendUint64(parts, uint64(c.Genesis))
	parts = append(append(parts, c.Key[:]...), c.Group[:]...)
	if c.ID != "default" {
		parts = append(parts, c.ID...)
	}
	return sha256.Sum256(parts)
}
