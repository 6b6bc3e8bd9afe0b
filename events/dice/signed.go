package dice

import (
	"bytes"
	"crypto/ed25519"
	"encoding/binary"

	"filippo.io/edwards25519"

	"github.com/rollbook/rollbook/events"
)

// Sign returns the sig of a contribution. The state is the leaf hash of the
// game's newest entry before the draw's first contribution.
func Sign(key ed25519.PrivateKey, state events.Hash, seat events.Seat, value []byte) events.Hex {
	return ed25519.Sign(key, message(state, seat, string(value)))
}

// message returns lp("rollbook/v1 contribution") ‖ lp(state) ‖ u32(seat) ‖ lp(value).
func message(state events.Hash, seat events.Seat, value string) []byte {
	b := lp(make([]byte, 0, 72+len(value)), "rollbook/v1 contribution")
	b = lp(b, state[:])
	b = binary.BigEndian.AppendUint32(b, uint32(seat))
	return lp(b, value)
}

// Signed is the claim that a key signed a contribution. It can be compared, so
// the result of checking it can be remembered.
type Signed struct {
	Key   [ed25519.PublicKeySize]byte // one that [ValidKey] accepts
	State events.Hash
	Seat  events.Seat
	Value string // the value's bytes
	Sig   [ed25519.SignatureSize]byte
}

// Verify checks the cofactorless equation of RFC 8032. Beyond what
// [ed25519.Verify] asks, R must not be of small order.
func (s Signed) Verify() bool {
	return ValidKey(s.Sig[:32]) && ed25519.Verify(s.Key[:], message(s.State, s.Seat, s.Value), s.Sig[:])
}

// ValidKey reports whether key is the canonical encoding of an Ed25519 point
// that is not of small order.
func ValidKey(key []byte) bool {
	p, err := new(edwards25519.Point).SetBytes(key)
	if err != nil || !bytes.Equal(p.Bytes(), key) {
		return false
	}
	return p.MultByCofactor(p).Equal(edwards25519.NewIdentityPoint()) == 0
}
