package beacon

import (
	"math/big"
	"testing"

	bls "github.com/consensys/gnark-crypto/ecc/bls12-381"
)

// A wrong sum would fail no other test, since it only sends a batch to the slow search.
func TestWeighAtEverySmallSize(t *testing.T) {
	var (
		points []bls.G1Affine
		want   bls.G1Affine
	)
	for i, weights := 0, new(Verifier).weights(make([]Beacon, 2*fewPoints)); i < len(weights); i++ {
		var p bls.G1Affine
		points = append(points, *p.ScalarMultiplicationBase(big.NewInt(int64(i % 3)))) // they repeat, and include infinity
		want.Add(&want, p.ScalarMultiplication(&p, weights[i].BigInt(new(big.Int))))
		if got := weigh(points, weights[:i+1]); !got.Equal(&want) {
			t.Errorf("the sum of %d points is wrong", i+1)
		}
	}
}
