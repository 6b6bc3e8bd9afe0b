// Package dice turns seeds, values and anchors into rolls, and signs and checks
// the values. It follows sections 1 and 2 of docs/protocol.md.
package dice

import (
	"crypto/sha256"
	"encoding"
	"encoding/binary"
	"fmt"
	"io"
	"strconv"

	"github.com/rollbook/rollbook/events"
)

// Commit returns SHA-256(seed).
func Commit(seed events.Seed) events.Commitment { return sha256.Sum256(seed[:]) }

// Anchor returns SHA-256 of a round's signature, which drand calls its randomness.
func Anchor(signature events.BeaconSignature) []byte {
	anchor := sha256.Sum256(signature[:])
	return anchor[:]
}

// A Draw is all that is mixed with one seed. A value or an anchor that it does
// not have is empty.
type Draw struct {
	Match  string
	Number int64
	Values [2][]byte // by seat
	Anchor []byte
}

// Binding returns
//
//	lp("rollbook/v1") ‖ lp(match) ‖ lp(number as decimal text)
//	‖ lp(value of seat 0) ‖ lp(value of seat 1) ‖ lp(anchor)
func (d *Draw) Binding() []byte { return d.appendBinding(nil) }

func (d *Draw) appendBinding(b []byte) []byte {
	b = lp(b, "rollbook/v1")
	b = lp(b, d.Match)
	b = lp(b, strconv.AppendInt(make([]byte, 0, 20), d.Number, 10))
	b = lp(b, d.Values[0])
	b = lp(b, d.Values[1])
	return lp(b, d.Anchor)
}

// lp appends u32(length of x) ‖ x.
func lp[T string | []byte](b []byte, x T) []byte {
	return append(binary.BigEndian.AppendUint32(b, uint32(len(x))), x...)
}

// Roll returns the dice of roll n. For many rolls of one draw, use a [Cup].
func (d *Draw) Roll(seed events.Seed, n int) events.Dice {
	return d.Cup(seed).Roll(n)
}

// A Cup gives the rolls of one draw. It holds both hashes of HMAC (RFC 2104,
// section 2) as far as they are the same for every roll. Package hmac would
// hash the binding again each time, which doubles the cost of a roll.
type Cup struct {
	states []byte // the inner hash after the binding, then the outer one after its key
}

// Cup mixes the draw with its seed.
func (d *Draw) Cup(seed events.Seed) Cup {
	const ipad, opad, stateSize = 0x36, 0x5c, 108
	var room [256]byte
	inner := appendState(make([]byte, 0, 2*stateSize), seed, ipad, d.appendBinding(room[:0]))
	return Cup{appendState(inner, seed, opad, nil)}
}

// appendState appends the state of SHA-256 after (seed XOR pad) ‖ text.
func appendState(b []byte, seed events.Seed, pad byte, text []byte) []byte {
	var key [sha256.BlockSize]byte
	copy(key[:], seed[:])
	for i := range key {
		key[i] ^= pad
	}
	h := sha256.New()
	h.Write(key[:])
	h.Write(text)
	b, err := h.(encoding.BinaryAppender).AppendBinary(b)
	if err != nil {
		panic(err)
	}
	return b
}

// finish returns the hash that goes on from a state with some text.
func finish(state, text []byte) (sum [sha256.Size]byte) {
	h := sha256.New()
	if err := h.(encoding.BinaryUnmarshaler).UnmarshalBinary(state); err != nil {
		panic(err)
	}
	h.Write(text)
	h.Sum(sum[:0])
	return sum
}

// Block returns HMAC-SHA256(key = seed, binding ‖ u32(n) ‖ u32(c)).
func (cup Cup) Block(n, c int) [sha256.Size]byte {
	var counters [8]byte
	binary.BigEndian.PutUint32(counters[:], uint32(n))
	binary.BigEndian.PutUint32(counters[4:], uint32(c))
	half := len(cup.states) / 2
	inner := finish(cup.states[:half], counters[:])
	return finish(cup.states[half:], inner[:])
}

// Format hides the states, which give the dice as the seed does.
func (Cup) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, "(cup)") }

// fairBytes is the largest multiple of 6 that a byte can count to. Without the
// bytes above it, each face has 42 of them.
const fairBytes = 252

// Roll returns the dice of roll n: the first two bytes below 252 in its blocks,
// each as byte % 6 + 1.
func (cup Cup) Roll(n int) events.Dice {
	var dice events.Dice
	for c, found := 0, 0; ; c++ {
		for _, b := range cup.Block(n, c) {
			if b >= fairBytes {
				continue
			}
			dice[found] = int8(b%6 + 1)
			if found++; found == len(dice) {
				return dice
			}
		}
	}
}
