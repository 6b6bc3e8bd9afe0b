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

const (
	weightBits = 128
	// fewPoints is the size below which the library's buckets cost more than they save.
	fewPoints = 12
)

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
		_, _ = stream.Read(weight[fr.Bytes-weightBits/8:]) // never fails
		weights[i].SetBytes(weight[:])
	}
	return weights
}

// sift marks the bad beacons of a batch.
func (v *Verifier) sift(b batch) {
	switch n := len(b.valid); {
	case n == 0:
	case n == 1:
		b.valid[0] = b.valid[0] && v.signs(b.signatures[0], b.messages[0])
	case !v.signs(weigh(b.signatures, b.weights), weigh(b.messages, b.weights)):
		v.sift(b.cut(0, n/2))
		v.sift(b.cut(n/2, n))
	}
}

// weigh returns the sum of the points, each times its weight.
func weigh(points []bls.G1Affine, weights []fr.Element) (sum bls.G1Affine) {
	if len(points) < fewPoints {
		return weighFew(points, weights)
	}
	if _, err := sum.MultiExp(points, weights, ecc.MultiExpConfig{}); err != nil {
		panic(err) // only for lists of two lengths
	}
	return sum
}

// weighFew doubles and adds, with the doublings shared by all points.
func weighFew(points []bls.G1Affine, weights []fr.Element) (sum bls.G1Affine) {
	var words [fewPoints][fr.Limbs]uint64
	for i := range weights {
		words[i] = weights[i].Bits()
	}
	total := new(bls.G1Jac).FromAffine(&sum)
	for bit := weightBits - 1; bit >= 0; bit-- {
		total.DoubleAssign()
		for i := range points {
			if words[i][bit/64]>>(bit%64)&1 == 1 {
				total.AddMixed(&points[i])
			}
		}
	}
	return *sum.FromJacobian(total)
}
