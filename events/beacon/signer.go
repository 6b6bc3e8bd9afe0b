package beacon

import (
	"math/big"

	bls "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
)

// A Signer holds a chain's whole key, which no member of a real drand group
// does. It knows every round in advance and takes no care over timing, so it
// serves development and tests only.
type Signer struct{ secret *big.Int }

// NewSigner reads a key as a big-endian number modulo the group's order.
func NewSigner(key [32]byte) Signer {
	return Signer{new(fr.Element).SetBytes(key[:]).BigInt(new(big.Int))}
}

// Key returns the chain's public key.
func (s Signer) Key() [96]byte { return new(bls.G2Affine).ScalarMultiplicationBase(s.secret).Bytes() }

// Sign returns the beacon of a round.
func (s Signer) Sign(round int64) Beacon {
	p := roundPoint(round)
	return Beacon{round, p.ClearCofactor(&p).ScalarMultiplication(&p, s.secret).Bytes()}
}
