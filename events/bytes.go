package events

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"io"
	"log/slog"
)

// A Hash is a SHA-256 hash: of a leaf, a tree or a drand chain.
type Hash [32]byte

// LeafHash returns SHA-256(0x00 ‖ entry), as in RFC 6962, section 2.1.
func LeafHash(entry []byte) Hash {
	var leaf [400]byte // nearly all entries fit, and stay off the heap
	return sha256.Sum256(append(leaf[:1], entry...))
}

func (h Hash) String() string { return hex.EncodeToString(h[:]) }

// MarshalText spells h in hex.
func (h Hash) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h[:]), nil }

// UnmarshalText reads lowercase hex.
func (h *Hash) UnmarshalText(text []byte) error { return unhex(h[:], text) }

// A Commitment is the SHA-256 hash of a [Seed].
type Commitment [32]byte

func (c Commitment) String() string { return Hash(c).String() }

// MarshalText spells c in hex.
func (c Commitment) MarshalText() ([]byte, error) { return Hash(c).MarshalText() }

// UnmarshalText reads lowercase hex.
func (c *Commitment) UnmarshalText(text []byte) error { return unhex(c[:], text) }

// A Seed is the secret of one draw. Printing or logging one shows no bytes:
// only [Seed.MarshalText] does.
type Seed [32]byte

const hiddenSeed = "(seed)"

// Format hides the seed from every verb of package fmt.
func (Seed) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hiddenSeed) }

// LogValue hides the seed from package slog.
func (Seed) LogValue() slog.Value { return slog.StringValue(hiddenSeed) }

// MarshalText spells s in hex.
func (s Seed) MarshalText() ([]byte, error) { return Hash(s).MarshalText() }

// UnmarshalText reads lowercase hex.
func (s *Seed) UnmarshalText(text []byte) error { return unhex(s[:], text) }

// A BeaconSignature is a drand round's signature, a compressed point of G1.
type BeaconSignature [48]byte

// Hex is a string of bytes that JSON spells in lowercase hex.
type Hex []byte

func (h Hex) String() string { return hex.EncodeToString(h) }

// MarshalText spells h in hex.
func (h Hex) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, h), nil }

// UnmarshalText reads lowercase hex.
func (h *Hex) UnmarshalText(text []byte) error {
	*h = make(Hex, len(text)/2)
	if unhex(*h, text) != nil {
		return hexError(0)
	}
	return nil
}

// A hexError is the number of bytes that were expected, or 0 for any number.
// It never quotes its input, which may be a seed.
type hexError int

func (e hexError) Error() string {
	if e == 0 {
		return "expected an even number of lowercase hex digits"
	}
	return fmt.Sprintf("expected %d lowercase hex digits", 2*int(e))
}

// isHex marks the items of hexPairs that are two lowercase digits.
const isHex = 0x100

// hexPairs gives the byte that two digits spell. Hashes are most of an entry, so
// an audit feels each look-up.
var hexPairs [1 << 16]uint16

func init() {
	for b := range uint16(256) {
		hexPairs[binary.LittleEndian.Uint16(hex.AppendEncode(nil, []byte{byte(b)}))] = isHex | b
	}
}

// unhex differs from [hex.Decode] in refusing capitals, a second spelling.
func unhex(dst, text []byte) error {
	if len(text) != 2*len(dst) {
		return hexError(len(dst))
	}
	all := uint16(isHex)
	for i := 0; i < len(dst) && len(text) >= 2; i++ {
		pair := hexPairs[binary.LittleEndian.Uint16(text)]
		all &= pair
		dst[i], text = byte(pair), text[2:]
	}
	if all == 0 {
		return hexError(len(dst))
	}
	return nil
}
