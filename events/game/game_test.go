package game_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/game"
)

// anyBeacon leaves beacons to the tests of package verify.
type anyBeacon struct{}

func (anyBeacon) Beacon(int64, events.BeaconSignature) bool { return true }
func (anyBeacon) Signature(s dice.Signed) bool              { return s.Verify() }

type record struct {
	Genesis *events.Entry
	Entries []*events.Entry
}

func read(t *testing.T, name string) (r record) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("..", "..", "testdata", "conformance", name, "record.json"))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// play applies the first n entries, up to a fault.
func (r record) play(n int) (*game.Game, *events.Fault) {
	g, fault := game.Open(r.Entries[0], &r.Genesis.Genesis.Beacon)
	for i := 1; i < n && fault == nil; i++ {
		fault = g.Apply(r.Entries[i], anyBeacon{})
	}
	return g, fault
}

// The ledger goes on with a game after it has refused a command, so a fault must
// leave no trace. Each entry of a game is tried at each other entry's place.
func TestAFaultChangesNothing(t *testing.T) {
	for _, name := range []string{"backgammon-drop", "live-signed", "live-away", "correspondence", "late-reveal"} {
		r := read(t, name)
		for at := 1; at < len(r.Entries); at++ {
			want, _ := r.play(at)
			g, _ := r.play(at)
			if due := r.Entries[at].Kind; due != g.Next() && due != events.KindReveal && due != events.KindLapse && (due != events.KindCube || !g.MayDouble()) {
				t.Fatalf("%s: before a %s the game awaits %s", name, due, g.Awaits())
			}
			for _, other := range r.Entries[1:] {
				moved := *other
				moved.Last, moved.N = g.Last().Hash, r.Entries[at].N
				if g.Apply(&moved, anyBeacon{}) == nil {
					g, _ = r.play(at)
				} else if !reflect.DeepEqual(g, want) {
					t.Fatalf("%s: entry %d was refused at %d, and changed the game", name, other.I, at)
				}
			}
		}
	}
}

func TestAFaultSaysWhatWasExpectedAndALikelyCause(t *testing.T) {
	for name, want := range map[string]string{
		"seed-as-text":     "hashes the seed's hex text",
		"no-rejection":     "252",
		"anchor-ignored":   "anchor is not mixed",
		"roll-skipped":     "a roll was skipped",
		"dice-swapped":     "swapped",
		"turn-skipped":     "'s, not seat ",
		"no-anchor":        "expected the anchor of round",
		"gammon-as-single": "the result is bearoff, with 2 points",
	} {
		r := read(t, name)
		if _, fault := r.play(len(r.Entries)); fault == nil || !strings.Contains(fault.Error(), want) {
			t.Errorf("%s: %v, want %q", name, fault, want)
		}
	}
	for _, name := range []string{"one-roll-changed", "seed-swapped", "live-roll-changed"} {
		r := read(t, name)
		if _, fault := r.play(len(r.Entries)); fault == nil || fault.Cause != "" {
			t.Errorf("%s: %v, want a fault with no cause", name, fault)
		}
	}
}

func Example() {
	fill := &game.Fill{
		Stamp: events.Stamp{I: 1},
		Deal:  func(at events.Stamp) events.Seed { return events.Seed{byte(at.I)} }, // a ledger's are secret
	}
	seal := game.CompleteSeal(&events.Command{Match: "m1", Number: 1, Scheme: events.SchemeLive}, "site", [2]string{"ann", "bob"}, fill)
	_, _ = seal.Spell(nil)
	g, _ := game.Open(seal, &events.Chain{})

	fill.Stamp = events.Stamp{I: 2, Prev: seal.Hash}
	roll, _ := g.Complete(&events.Command{Kind: events.KindRoll, Game: 1, N: 1}, fill)
	_, _ = roll.Spell(nil)
	fmt.Println(g.Apply(roll, nil).Refusal())
	// Output: order: game 1: expected both seats' contributions with n 1, not the roll with n 1
}
