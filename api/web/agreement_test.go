package web_test

import (
	"bytes"
	"math/rand/v2"
	"os"
	"slices"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/backgammon"
	"github.com/rollbook/rollbook/internal/testenv"
)

// secret.test.ts reads the same file.
func TestGoDerivesTheSeedOfTheSharedVector(t *testing.T) {
	var v struct {
		Secret, Server, Match string
		Genesis, Seed         events.Hash
		Number                int64
		N                     int
	}
	testenv.Check(t, json.Unmarshal(testenv.Must(os.ReadFile("test/client/seed.json")), &v, json.MatchCaseInsensitiveNames(true)))
	if got := events.Hash(testenv.Must(client.ParseSecret(v.Secret)).Seed(v.Genesis, v.Server, v.Match, v.Number, v.N)); got != v.Seed {
		t.Errorf("got %s, want %s", got, v.Seed)
	}
}

type object = map[string]any

func pairs(play events.Play) (pairs [][2]int8) {
	for _, step := range play.Steps() {
		pairs = append(pairs, [2]int8{step.From, step.To})
	}
	return pairs
}

// nearMisses judges a legal play cut short and turned round, and each step of one die alone.
func nearMisses(board backgammon.Board, seat events.Seat, dice events.Dice, legal events.Play) (judged []object) {
	steps := slices.Clone(legal.Steps())
	plays := []events.Play{events.NewPlay(steps[:max(len(steps)-1, 0)]...)}
	slices.Reverse(steps)
	plays = append(plays, events.NewPlay(steps...))
	for _, step := range steps {
		for _, die := range dice {
			plays = append(plays, events.NewPlay(events.Step{From: step.From, To: max(step.From-die, 0)}))
		}
	}
	for _, play := range plays {
		after := board
		judged = append(judged, object{"play": pairs(play), "legal": after.Play(seat, dice, play) == nil})
	}
	return judged
}

func TestDeviceAgreesOnLegalPlays(t *testing.T) {
	t.Parallel()
	r := rand.New(rand.NewPCG(1, 2))
	var turns []object
	for range testenv.Size(6, 200) {
		board := backgammon.Start()
		for seat := events.Seat(0); !board.Won(seat.Other()); seat = seat.Other() {
			dice := events.Dice{int8(r.IntN(6) + 1), int8(r.IntN(6) + 1)}
			var chosen events.Play
			var all [][][2]int8
			for i, play := range board.Plays(seat, dice) {
				if all = append(all, pairs(play)); r.IntN(i+1) == 0 {
					chosen = play
				}
			}
			turns = append(turns, object{"board": board, "seat": seat, "dice": dice, "plays": all, "near": nearMisses(board, seat, dice, chosen)})
			testenv.Check(t, board.Play(seat, dice, chosen))
		}
	}
	cmd := nodeTests(t, "plays.ledger.ts")
	cmd.Stdin = bytes.NewReader(testenv.Must(json.Marshal(turns)))
	t.Logf("\n%s", output(t, cmd))
}
