package beacon

import (
	"crypto/sha256"
	"encoding/binary"
	"math/rand/v2"
	"runtime"
	"sync"

	"github.com/consensys/gnark-crypto/ecc"
	bls "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
)

// smallestBatch is the size below which weighing costs more than it saves.
const smallestBatch = 4

// VerifyAll reports for each beacon what [Verifier.Verify] would, on all cores.
// Good beacons share one pairing. Each bad one costs a search by halves.
func (v *Verifier) VerifyAll(beacons []Beacon) []bool {
	b := batch{
		signatures: make([]bls.G1Affine, len(beacons)),
		messages:   make([]bls.G1Affine, len(beacons)),
		weights:    v.weights(beacons),
		valid:      make([]bool, len(beacons)),
	}
	var workers sync.WaitGroup
	stride := min(runtime.GOMAXPROCS(0), len(beacons))
	for first := range stride {
		workers.Go(func() {
			for i := first; i < len(beacons); i += stride {
				// A beacon that is no point stays at infinity, and adds nothing to a sum.
				if signature, ok := beacons[i].point(); ok {
					b.signatures[i], b.messages[i], b.valid[i] = signature, roundPoint(beacons[i].Round), true
				}
			}
		})
	}
	workers.Wait()
	v.sift(b)
	return b.valid
}

// A batch holds decoded beacons, and which of them are not yet known to be bad.
type batch struct {
	signatures, messages []bls.G1Affine
	weights              []fr.Element
	valid                []bool
}

func (b batch) cut(from, to int) batch {
	return batch{b.signatures[from:to], b.messages[from:to], b.weights[from:to], b.valid[from:to]}
}

// weights gives each beacon a 128-bit number that is drawn from a hash of all
// of them. Errors in signatures cancel in a weighted sum only for someone who
// knew the weights before choosing those signatures.
func (v *Verifier) weights(beacons []Beacon) []fr.Element {
	all := sha256.New()
	all.Write(v.chain[:])
	for _, b := range beacons {
		all.Write(binary.BigEndian.AppendUint64(b.Signature[:], uint64(b.Round)))
	}
	stream := rand.NewChaCha8([32]byte(all.Sum(nil)))
	weights := make([]fr.Element, len(beacons))
	for i := range weights {
		var weight [fr.Bytes]byte
		_, _ = stream.Read(weight[fr.Bytes-16:]) // never fails
		weights[i].SetBytes(weight[:])
	}
	return weights
}

// sift marks the bad beacons of a batch.
func (v *Verifier) sift(b batch) {
	switch n := len(b.valid); {
	case n < smallestBatch:
		for i := range n {
			b.valid[i] = b.valid[i] && v.signs(b.signatures[i], b.messages[i])
		}
	case !v.signs(weigh(b.signatures, b.weights), weigh(b.messages, b.weights)):
		v.sift(b.cut(0, n/2))
		v.sift(b.cut(n/2, n))
	}
}

func weigh(points []bls.G1Affine, weights []fr.Element) (sum bls.G1Affine) {
	if _, err := sum.MultiExp(points, weights, ecc.MultiExpConfig{}); err != nil {
		panic(err) // only for lists of two lengths
	}
	return sum
}
