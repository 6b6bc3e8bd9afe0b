package beacon_test

import (
	"encoding/json"
	"fmt"
	"math/big"
	"os"
	"slices"
	"testing"

	bls "github.com/consensys/gnark-crypto/ecc/bls12-381"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fp"
	"github.com/consensys/gnark-crypto/ecc/bls12-381/fr"
	"github.com/drand/drand/v2/common"
	"github.com/drand/drand/v2/crypto"
	"pgregory.net/rapid"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/dice"
)

type recorded struct {
	Round      int64
	Signature  events.Hex
	Randomness events.Hash
}

func (r recorded) beacon() beacon.Beacon {
	return beacon.Beacon{Round: r.Round, Signature: events.BeaconSignature(r.Signature)}
}

type recording struct {
	Chain struct {
		Hash   events.Hash
		Scheme string
	}
	Beacons []recorded
	Other   []recorded `json:"other_chain"`
}

func readQuicknet(t testing.TB) (r recording) {
	text, err := os.ReadFile("../../testdata/drand/quicknet.json")
	if err == nil {
		err = json.Unmarshal(text, &r)
	}
	if err != nil || len(r.Beacons) != 43 || len(r.Other) != 3 {
		t.Fatalf("%d and %d beacons: %v", len(r.Beacons), len(r.Other), err)
	}
	return r
}

func newVerifier(t testing.TB, c events.Chain) *beacon.Verifier {
	v, err := beacon.NewVerifier(&c)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// drandVerifier returns drand's own check, which shares no code with this package.
func drandVerifier(t testing.TB, c events.Chain) func(beacon.Beacon) bool {
	scheme, err := crypto.SchemeFromName(beacon.Scheme)
	if err != nil {
		t.Fatal(err)
	}
	key := scheme.KeyGroup.Point()
	if err := key.UnmarshalBinary(c.Key[:]); err != nil {
		t.Fatal(err)
	}
	return func(b beacon.Beacon) bool {
		return scheme.VerifyBeacon(&common.Beacon{Round: uint64(b.Round), Signature: b.Signature[:]}, key) == nil
	}
}

// signed returns a chain of the tests' own, and its first rounds.
func signed(rounds int) (events.Chain, []beacon.Beacon) {
	signer := beacon.NewSigner([32]byte{7, 31: 1})
	c := events.Chain{Key: signer.Key(), Genesis: 1, Period: 1, ID: "test"}
	c.Hash = beacon.Hash(&c)
	beacons := make([]beacon.Beacon, rounds)
	for i := range beacons {
		beacons[i] = signer.Sign(int64(i + 1))
	}
	return c, beacons
}

// agree holds each way of checking to one answer for each beacon.
func agree(t *testing.T, c events.Chain, beacons []beacon.Beacon, want []bool) {
	t.Helper()
	v, drand := newVerifier(t, c), drandVerifier(t, c)
	for i, all := range v.VerifyAll(beacons) {
		b := beacons[i]
		if one, theirs := v.Verify(b), drand(b); one != want[i] || all != want[i] || theirs != want[i] {
			t.Errorf("round %d, %x: alone %v, in a batch %v, by drand %v; want %v", b.Round, b.Signature, one, all, theirs, want[i])
		}
	}
}

func TestQuicknet(t *testing.T) {
	r, c := readQuicknet(t), beacon.Quicknet()
	if c.Hash != r.Chain.Hash || beacon.Scheme != r.Chain.Scheme {
		t.Errorf("quicknet is %v in %s", c.Hash, beacon.Scheme)
	}
	for seconds, want := range map[int64]int64{1692803366: 0, 1692803367: 1, 1692803369: 1, 1692803370: 2} {
		if got := c.RoundAt(seconds * 1000); got != want {
			t.Errorf("the round at %d is %d, want %d", seconds, got, want)
		}
	}
	var good, bad []beacon.Beacon
	for _, known := range r.Beacons {
		b := known.beacon()
		if got := events.Hash(dice.Anchor(b.Signature)); got != known.Randomness {
			t.Errorf("round %d has the randomness %v", b.Round, got)
		}
		good = append(good, b)
		bad = append(bad, beacon.Beacon{Round: b.Round - 1, Signature: b.Signature}, beacon.Beacon{Round: b.Round + 1, Signature: b.Signature})
	}
	for _, other := range r.Other {
		bad = append(bad, other.beacon())
	}
	agree(t, c, slices.Concat(good, bad), append(slices.Repeat([]bool{true}, len(good)), make([]bool, len(bad))...))
}

// shifted adds a point to a signature.
func shifted(b beacon.Beacon, by bls.G1Affine) beacon.Beacon {
	var p bls.G1Affine
	if _, err := p.SetBytes(b.Signature[:]); err != nil {
		panic(err)
	}
	b.Signature = p.Add(&p, &by).Bytes()
	return b
}

// torsion returns a point whose order divides the cofactor. Adding one to a
// signature does not change its pairing.
func torsion() (sum bls.G1Affine) {
	outside := bls.GeneratePointNotInG1(fp.NewElement(5))
	p := new(bls.G1Affine).FromJacobian(&outside)
	// The library's own multiplication holds only in the subgroup.
	for order, bit := fr.Modulus(), fr.Bits-1; bit >= 0; bit-- {
		if sum.Double(&sum); order.Bit(bit) == 1 {
			sum.Add(&sum, p)
		}
	}
	return sum
}

// unreduced returns the first beacon whose x still fits when the modulus is added to it.
func unreduced(beacons []beacon.Beacon) beacon.Beacon {
	for _, b := range beacons {
		flags := b.Signature[0] & 0xe0
		x := new(big.Int).SetBytes(b.Signature[:])
		if x.Add(x, fp.Modulus()); x.BitLen() == 384 {
			if x.FillBytes(b.Signature[:]); b.Signature[0]&0xe0 == flags {
				return b
			}
		}
	}
	panic("no signature is small enough")
}

func TestOnlyOneSpellingOfASignatureVerifies(t *testing.T) {
	c, good := signed(16)
	flipped := func(mask byte) beacon.Beacon {
		b := good[0]
		b.Signature[0] ^= mask
		return b
	}
	for name, bad := range map[string]beacon.Beacon{
		"outside the subgroup": shifted(good[0], torsion()),
		"x not reduced":        unreduced(good),
		"infinity":             {Round: 1, Signature: events.BeaconSignature{0xc0}},
		"zeros":                {Round: 1},
		"not compressed":       flipped(0x80),
		"flagged as infinity":  flipped(0x40),
		"negated":              flipped(0x20),
	} {
		t.Run(name, func(t *testing.T) {
			agree(t, c, append(good[:5:5], bad), []bool{true, true, true, true, true, false})
		})
	}
}

func TestErrorsDoNotCancelInABatch(t *testing.T) {
	c, beacons := signed(6)
	_, _, g, _ := bls.Generators()
	beacons[0], beacons[1] = shifted(beacons[0], g), shifted(beacons[1], *new(bls.G1Affine).Neg(&g))
	beacons[3].Round, beacons[4].Round = beacons[4].Round, beacons[3].Round
	agree(t, c, beacons, []bool{false, false, true, false, false, true})
}

func TestABatchFindsEachBadBeacon(t *testing.T) {
	c, good := signed(12)
	v := newVerifier(t, c)
	rapid.Check(t, func(t *rapid.T) {
		// Beacons repeat, and a number past the last spoils one.
		picks := rapid.SliceOfN(rapid.IntRange(0, len(good)+1), 0, 24).Draw(t, "picks")
		beacons, want := make([]beacon.Beacon, len(picks)), make([]bool, len(picks))
		for i, pick := range picks {
			beacons[i], want[i] = good[pick%len(good)], pick < len(good)
			if pick == len(good) {
				beacons[i].Round++
			} else if pick > len(good) {
				beacons[i].Signature[47] ^= 1
			}
		}
		if got := v.VerifyAll(beacons); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestNewVerifierChecksTheChain(t *testing.T) {
	outside := bls.GeneratePointNotInG2(bls.E2{A0: fp.NewElement(5)})
	for name, key := range map[string][96]byte{
		"infinity": {0xc0}, "zeros": {}, "outside the subgroup": new(bls.G2Affine).FromJacobian(&outside).Bytes(),
	} {
		c := beacon.Quicknet()
		c.Key = key
		c.Hash = beacon.Hash(&c)
		if _, err := beacon.NewVerifier(&c); err == nil {
			t.Errorf("a key was accepted: %s", name)
		}
	}
	c := beacon.Quicknet()
	c.Genesis++
	if _, err := beacon.NewVerifier(&c); err == nil {
		t.Error("a chain with another genesis time passed as quicknet")
	}
	if named, empty := (events.Chain{ID: "default"}), (events.Chain{}); beacon.Hash(&named) != beacon.Hash(&empty) {
		t.Error(`the id "default" is hashed`)
	}
}

// BenchmarkBeacon reports the time for one beacon, in each way of checking.
func BenchmarkBeacon(b *testing.B) {
	c, good := signed(4096)
	v := newVerifier(b, c)
	for name, verify := range map[string]func(beacon.Beacon) bool{"drand": drandVerifier(b, c), "alone": v.Verify} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				verify(good[0])
			}
		})
	}
	for _, shape := range []struct{ size, bad int }{{2, 0}, {4, 0}, {11, 0}, {12, 0}, {64, 0}, {4096, 0}, {4096, 1}, {256, 256}} {
		beacons := slices.Clone(good[:shape.size])
		for i := range shape.bad {
			beacons[i].Round++
		}
		b.Run(fmt.Sprintf("batch=%d/bad=%d", shape.size, shape.bad), func(b *testing.B) {
			for b.Loop() {
				v.VerifyAll(beacons)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*shape.size), "ns/op")
		})
	}
}
