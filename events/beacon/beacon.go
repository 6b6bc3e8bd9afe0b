package beacon

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	bls "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/hash_to_curve"

	"github.com/rollbook/rollbook/events"
)

// A Beacon is a chain's signature of one round.
type Beacon struct {
	Round     int64
	Signature events.BeaconSignature
}

// ErrNotYet is what a source of beacons answers for a round that is not out.
var ErrNotYet = errors.New("the round is not out yet")

// lines are the steps of a pairing that depend on its G2 point alone.
type lines = [2][len(bls.LoopCounter) - 1]bls.LineEvaluationAff

// A Verifier checks the beacons of one chain. It is safe for concurrent use.
type Verifier struct {
	chain          events.Hash
	key, generator lines // the generator is negated
}

// NewVerifier fails unless the chain's key is valid and its hash is that of its parts.
func NewVerifier(c *events.Chain) (*Verifier, error) {
	var key bls.G2Affine
	if _, err := key.SetBytes(c.Key[:]); err != nil || key.IsInfinity() {
		return nil, errors.New("the drand chain's key is not a valid point of G2")
	}
	if want := Hash(c); c.Hash != want {
		return nil, fmt.Errorf("the drand chain is named %v, but its parts hash to %v", c.Hash, want)
	}
	_, _, _, generator := bls.Generators()
	generator.Neg(&generator)
	return &Verifier{c.Hash, bls.PrecomputeLines(key), bls.PrecomputeLines(generator)}, nil
}

// Verify reports whether b is the chain's beacon for its round.
func (v *Verifier) Verify(b Beacon) bool {
	signature, ok := b.point()
	return ok && v.signs(signature, roundPoint(b.Round))
}

// point decodes the signature. It refuses all but the canonical form of a point
// of the prime-order subgroup, so a round has one valid signature and one anchor.
func (b Beacon) point() (p bls.G1Affine, ok bool) {
	_, err := p.SetBytes(b.Signature[:])
	return p, err == nil && !p.IsInfinity() && b.Round > 0
}

// signs checks e(signature, generator) = e(message, key), for a message whose
// cofactor is not cleared yet.
func (v *Verifier) signs(signature, message bls.G1Affine) bool {
	message.ClearCofactor(&message)
	// The pairing overwrites its lines, so it gets copies.
	ok, err := bls.PairingCheckFixedQ([]bls.G1Affine{signature, message}, []lines{v.generator, v.key})
	return ok && err == nil
}

const tag = "BLS_SIG_BLS12381G1_XMD:SHA-256_SSWU_RO_NUL_"

// roundPoint is hash_to_curve of RFC 9380, section 3, without its last step.
// Clearing the cofactor is linear, so a batch does it once, for its sum.
func roundPoint(round int64) bls.G1Affine {
	message := sha256.Sum256(binary.BigEndian.AppendUint64(nil, uint64(round)))
	elements, err := fp.Hash(message[:], []byte(tag), 2)
	if err != nil {
		panic(err) // only for a tag or a count that is too large
	}
	var sum bls.G1Affine
	for i := range elements {
		q := bls.MapToCurve1(&elements[i])
		hash_to_curve.G1Isogeny(&q.X, &q.Y)
		sum.Add(&sum, &q)
	}
	return sum
}
