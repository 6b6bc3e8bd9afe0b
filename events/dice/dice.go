// Package dice turns seeds, values and anchors into rolls, and signs and checks
// the values. It follows sections 1 and 2 of docs/protocol.md.
package dice

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/binary"
	"hash"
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
func (d *Draw) Binding() []byte {
	b := make([]byte, 0, 64+len(d.Match)+len(d.Values[0])+len(d.Values[1])+len(d.Anchor)+sha256.Size)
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
	cup := d.Cup(seed)
	return cup.Roll(n)
}

// A Cup gives the rolls of one draw. It is not safe for concurrent use.
type Cup struct {
	mac     hash.Hash
	binding []byte
	used    bool
}

// Cup mixes the draw with its seed.
func (d *Draw) Cup(seed events.Seed) Cup {
	return Cup{mac: hmac.New(sha256.New, seed[:]), binding: d.Binding()}
}

// Block returns HMAC-SHA256(key = seed, binding ‖ u32(n) ‖ u32(c)).
func (cup *Cup) Block(n, c int) [sha256.Size]byte {
	if cup.used {
		cup.mac.Reset()
	}
	cup.used = true
	message := binary.BigEndian.AppendUint32(cup.binding, uint32(n))
	message = binary.BigEndian.AppendUint32(message, uint32(c))
	cup.mac.Write(message)
	return [sha256.Size]byte(cup.mac.Sum(message[len(message):]))
}

// fairBytes is the largest multiple of 6 that a byte can count to. Without the
// bytes above it, each face has 42 of them.
const fairBytes = 252

// Roll returns the dice of roll n: the first two bytes below 252 in its blocks,
// each as byte % 6 + 1.
func (cup *Cup) Roll(n int) events.Dice {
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
