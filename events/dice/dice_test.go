package dice_test

import (
	"bytes"
	"crypto/ed25519"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
)

func TestConformance(t *testing.T) {
	data, err := os.ReadFile("../../testdata/conformance/dice.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		About, Match    string
		Number          int64
		N               int
		Seed            events.Seed
		Commitment      events.Commitment
		Values          [2]events.Hex
		Anchor, Binding events.Hex
		Block0          events.Hash
		Dice            events.Dice
	}
	if err := json.Unmarshal(data, &cases); err != nil || len(cases) == 0 {
		t.Fatal("no cases", err)
	}
	for _, c := range cases {
		draw := dice.Draw{Match: c.Match, Number: c.Number, Values: [2][]byte{c.Values[0], c.Values[1]}, Anchor: c.Anchor}
		cup := draw.Cup(c.Seed)
		got := fmt.Sprint(dice.Commit(c.Seed), events.Hex(draw.Binding()), events.Hash(cup.Block(c.N, 0)), cup.Roll(c.N), draw.Roll(c.Seed, c.N))
		if want := fmt.Sprint(c.Commitment, c.Binding, c.Block0, c.Dice, c.Dice); got != want {
			t.Errorf("%s:\n got %s\nwant %s", c.About, got, want)
		}
	}
}

func TestValidKey(t *testing.T) {
	for about, key := range map[string]string{
		"the identity":       "0100000000000000000000000000000000000000000000000000000000000000",
		"of order 2":         "ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
		"of order 4":         "0000000000000000000000000000000000000000000000000000000000000000",
		"of order 8":         "c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a",
		"y = p + 3":          "f0ffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f",
		"not on the curve":   "0200000000000000000000000000000000000000000000000000000000000000",
		"of the wrong width": "03",
	} {
		if bytes, _ := hex.DecodeString(key); dice.ValidKey(bytes) {
			t.Errorf("a key that is %s is valid", about)
		}
	}
	if !dice.ValidKey(append([]byte{3}, make([]byte, 31)...)) {
		t.Error("y = 3 is not valid")
	}
}

func TestASignatureBindsEachPart(t *testing.T) {
	key := ed25519.NewKeyFromSeed(make([]byte, 32))
	good := dice.Signed{Key: [32]byte(key[32:]), State: events.Hash{1}, Seat: 1, Value: "value"}
	good.Sig = [64]byte(dice.Sign(key, good.State, good.Seat, []byte(good.Value)))
	if !good.Verify() {
		t.Fatal("a true signature fails")
	}
	for i, change := range []func(*dice.Signed){
		func(s *dice.Signed) { s.State[31]++ },
		func(s *dice.Signed) { s.Seat = 0 },
		func(s *dice.Signed) { s.Value += "\x00" },
		func(s *dice.Signed) { s.Sig[40]++ },
	} {
		changed := good
		if change(&changed); changed.Verify() {
			t.Errorf("change %d is not noticed", i)
		}
	}
}

func ExampleDraw_Roll() {
	seed := events.Seed{1, 2, 3} // a real one is 32 random bytes
	draw := dice.Draw{Match: "final", Number: 1, Values: [2][]byte{[]byte("ann's value"), []byte("bob's value")}}
	fmt.Println(draw.Roll(seed, 1), draw.Roll(seed, 2))
	// Output: 6-2 3-4
}

// A binding of each length ends at another place in a block of SHA-256.
func TestACupIsHMAC(t *testing.T) {
	for size := range 300 {
		seed := events.Seed(sha256.Sum256([]byte{byte(size)}))
		draw := dice.Draw{Match: "m", Number: 1, Values: [2][]byte{bytes.Repeat(seed[:1], size), seed[:3]}}
		mac := hmac.New(sha256.New, seed[:])
		mac.Write(append(draw.Binding(), 0, 0, 1, 2, 0, 0, 0, 3))
		if got := draw.Cup(seed).Block(0x102, 3); !bytes.Equal(got[:], mac.Sum(nil)) {
			t.Fatalf("with a value of %d bytes, the block is %x, not %x", size, got, mac.Sum(nil))
		}
	}
}

func TestAPrintedCupShowsNoState(t *testing.T) {
	cup := new(dice.Draw).Cup(events.Seed{1})
	if got := fmt.Sprintf("%v %+v %#v %x", cup, &cup, cup, cup); got != "(cup) (cup) (cup) (cup)" {
		t.Error(got)
	}
}

func BenchmarkRoll(b *testing.B) {
	value := make([]byte, 32)
	draw := dice.Draw{Match: "match-1234567", Number: 1, Values: [2][]byte{value, value}, Anchor: value}
	b.Run("sealed", func(b *testing.B) {
		for cup := draw.Cup(events.Seed{1}); b.Loop(); {
			cup.Roll(7)
		}
	})
	b.Run("live", func(b *testing.B) {
		for b.Loop() {
			draw.Roll(events.Seed{1}, 7)
		}
	})
}
