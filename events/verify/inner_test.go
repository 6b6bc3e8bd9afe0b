package verify

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// A wrong guess changes no verdict, so only this test shows one.
func TestEverySignatureIsGuessedAhead(t *testing.T) {
	var entries []*events.Entry
	log := logtest.Build(t, logtest.Config{Games: 6, Signed: true, Rules: events.RulesDice, Rolls: 6, Cheat: func(e *events.Entry) { entries = append(entries, e) }})
	judge, err := NewJudge(log.Genesis, log.Trust)
	reader, _ := tiles.Open(log.Dir)
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{1, 5, len(entries)} {
		a, guessed := NewAuditor(judge, Hooks{}), 0
		for batch := range slices.Chunk(append([]*events.Entry{log.Genesis}, entries...), size) {
			for _, claim := range guessClaims(pickSlow(batch), a.open) {
				if claim.Verify() {
					guessed++
				}
			}
			if err := a.Feed(batch, reader.Hashes(t.Context(), log.Checkpoint.Tree())); err != nil {
				t.Fatal(err)
			}
		}
		if want := countSteps(entries).Signed; guessed != want || want == 0 {
			t.Errorf("in batches of %d: guessed %d of %d signatures", size, guessed, want)
		}
	}
}

// The list must agree with one that is searched whole, whatever the order of rounds and of witness entries.
func TestUnprovenDrawsAgreeWithAPlainList(t *testing.T) {
	chain := &events.Chain{Genesis: 100, Period: 3}
	rapid.Check(t, func(t *rapid.T) {
		var u unproven
		var plain []unprovenDraw
		for i := range int64(rapid.IntRange(1, 60).Draw(t, "steps")) {
			if rapid.Bool().Draw(t, "names") {
				draw := unprovenDraw{Named: i, Round: rapid.Int32Range(1, 10).Draw(t, "round")}
				u.add(draw)
				plain = append(plain, draw)
				continue
			}
			size, by := rapid.Int64Range(0, i).Draw(t, "size"), rapid.Int64Range(95, 130).Draw(t, "by")
			u.prove(size, by, chain)
			plain = slices.DeleteFunc(plain, func(d unprovenDraw) bool { return d.Named < size && (by+2)*1000 <= chain.Time(int64(d.Round)) })
			if !slices.EqualFunc(u.Draws, plain, func(a, b unprovenDraw) bool { return a.Named == b.Named }) {
				t.Fatalf("got %v, expected %v", u.Draws, plain)
			}
		}
	})
}

func TestChoiceOfCheckpoints(t *testing.T) {
	chain, named := &events.Chain{Genesis: 100, Period: 3}, &events.Entry{Stamp: events.Stamp{I: 10}, Round: 1}
	witness := func(letter byte) *trust.Cosigner {
		w, _ := trust.NewCosigner(string(letter), ed25519.NewKeyFromSeed(bytes.Repeat([]byte{letter}, ed25519.SeedSize)))
		return w
	}
	known, err := trust.ParsePolicy(fmt.Appendf(nil, "witness a %s\nwitness b %s\nwitness c %s\nquorum none", witness('a').Key(), witness('b').Key(), witness('c').Key()))
	if err != nil {
		t.Fatal(err)
	}
	// A letter is a witness that cosigned in time, and a capital one that was a second late.
	// The lines after a ! are false.
	cosigned := func(size int64, by string) trust.Checkpoint {
		c, signed := trust.Checkpoint{Size: size}, trust.Checkpoint{Size: size}
		for _, letter := range []byte(by) {
			if letter == '!' {
				signed.Size++
				continue
			}
			c = c.With(witness(letter|0x20).Cosign(signed, 99-int64(letter&0x20>>5)))
		}
		return c
	}
	// row offers checkpoints of the sizes from 11 on.
	row := func(all string) (offered []trust.Checkpoint) {
		for i, by := range strings.Fields(all) {
			offered = append(offered, cosigned(11+int64(i), by))
		}
		return offered
	}
	for name, c := range map[string]struct {
		offered []trust.Checkpoint
		want    []int64
	}{
		"the first that holds it":                   {[]trust.Checkpoint{cosigned(10, "ab"), cosigned(11, "ab"), cosigned(12, "ab")}, []int64{11}},
		"one with more witnesses":                   {[]trust.Checkpoint{cosigned(11, "a"), cosigned(12, "ab"), cosigned(13, "ABC")}, []int64{12}},
		"two for two quorums":                       {[]trust.Checkpoint{cosigned(11, "abC"), cosigned(12, "bc")}, []int64{11, 12}},
		"one behind late ones":                      {[]trust.Checkpoint{cosigned(13, "a"), cosigned(10, "ab"), cosigned(11, "AB"), cosigned(12, "")}, []int64{13}},
		"none that is late or later":                {[]trust.Checkpoint{cosigned(11, "AB"), cosigned(12, ""), cosigned(99, "ab")}, nil},
		"a true line after a false one":             {row("a!b ab"), []int64{12}},
		"a false line after a true one":             {row("ab a!b"), []int64{11}},
		"a true line beside more false ones":        {row("a b!a"), []int64{11, 12}},
		"a false line in time, and a true one late": {row("aB!b ab"), []int64{12}},
		"all of an unknown witness":                 {row("x x"), []int64{11, 12}},
		"a new witness after many unknown ones":     {row("x x x x x x x x x xy"), []int64{11, 12, 13, 14, 15, 16, 17, 20}},
		"true lines after many false ones":          {row("!abd !abe !abf !abg !abh !abi !abj !abk ab"), []int64{11, 12, 13, 14, 15, 16, 17, 19}},
	} {
		var got []int64
		for _, chosen := range choose(offersOf(c.offered, 50), named, chain, known) {
			got = append(got, chosen.Size)
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: chose the sizes %v, not %v", name, got, c.want)
		}
	}
}
