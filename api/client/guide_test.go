package client_test

import (
	"context"
	"crypto/ed25519"
	"errors"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
)

func TestGuideCodeStandsInThisFile(t *testing.T) {
	unindent := func(text string) string { return regexp.MustCompile(`(?m)^\t+`).ReplaceAllString(text, "") }
	read := func(path ...string) string {
		return strings.ReplaceAll(string(testenv.Must(os.ReadFile(filepath.Join(path...)))), "\r\n", "\n")
	}
	blocks := regexp.MustCompile("(?s)```go\n(.*?)```").FindAllStringSubmatch(read(testenv.Root(t), "docs", "game-servers.md"), -1)
	if len(blocks) == 0 {
		t.Fatal("the guide has no Go code")
	}
	for _, block := range blocks {
		if !strings.Contains(unindent(read("guide_test.go")), unindent(block[1])) {
			t.Errorf("no test runs this code of the guide:\n%s", block[1])
		}
	}
}

// onCommand takes what the phone in a seat has sent.
func onCommand(ctx context.Context, g *client.Game, seat events.Seat, command events.Command, push func()) error {
	_, err := g.Relay(ctx, seat, command)
	for err == nil {
		push() // sends each phone g.Entries(after), past the newest that it has
		switch s := g.State(); {
		case s.Next == events.KindReveal:
			_, err = g.Finish(ctx)
		case s.Next == events.KindAnchor, s.Next == events.KindRoll && !s.MayDouble:
			_, err = g.Roll(ctx)
		default:
			return nil // it is a player's turn
		}
	}
	return err
}

// answer returns what this seat sends next, or client.ErrNotDue.
func answer(table *client.Table, seat events.Seat, player player) (events.Command, error) {
	switch s := table.State(); {
	case s.Awaited[seat] && !s.MayDouble:
		return table.Contribute()
	case s.Seat != events.Some(seat):
		return events.Command{}, client.ErrNotDue
	case s.Next == events.KindMove:
		return table.Move(player.Play(s))
	case s.Next == events.KindCube:
		return table.Cube(player.TakeOrDrop(s))
	case s.MayDouble && player.Doubles(s):
		return table.Cube(events.ActionDouble)
	case s.Awaited[seat]:
		return table.Contribute()
	default:
		return table.Roll()
	}
}

// A player doubles twice, and the second time is dropped.
type player struct{}

func (player) Play(s client.State) events.Play {
	return sim.Heuristic{Rand: rand.New(rand.NewPCG(1, 2))}.Choose(&s.Board, s.Seat.V, s.Dice)
}

func (player) Doubles(s client.State) bool { return s.N > 8 }

func (player) TakeOrDrop(s client.State) events.Action {
	if s.Cube.Value() == 1 {
		return events.ActionTake
	}
	return events.ActionDrop
}

func sit(folder string, chain *events.Chain, tellPlayer func(*client.Finding), terms client.Terms, seat events.Seat, privateKey ed25519.PrivateKey) (*client.Table, error) {
	device, err := client.NewDevice(client.DeviceConfig{
		Store:  client.FolderStore(folder),
		Report: func(_ *client.Table, f *client.Finding) { tellPlayer(f) },
		Chain:  chain, // nil, but for a development beacon
	})
	if err != nil {
		return nil, err
	}
	return device.Sit(terms, seat, privateKey)
}

func checkRecord(ctx context.Context, c *client.Client, g *client.Game, table *client.Table, policy *trust.Policy) (verify.Result, error) {
	record, err := c.Record(ctx, g.ID())
	if err != nil {
		return verify.Result{}, err
	}
	return table.CheckRecord(record, policy)
}

func spectate(ctx context.Context, c *client.Client, id int64, show func(*events.Entry)) error {
	for e, err := range c.FollowGame(ctx, id, 0) {
		if err != nil {
			return err
		}
		show(e)
	}
	return nil
}

// onlyAlarms fails a test. A notice may come of a slow machine.
func onlyAlarms(t *testing.T) func(*client.Finding) {
	return func(f *client.Finding) {
		if f.IsAlarm() {
			t.Error(f)
		}
	}
}

func TestGuideTwoPlayers(t *testing.T) {
	ledger := startLedger(t)
	for _, scheme := range events.Schemes {
		ctx, url, token := t.Context(), ledger.URL, ledger.Token(string(scheme))
		c, err := client.Dial(ctx, client.Config{URLs: []string{url}, Token: token})
		testenv.Check(t, err)
		defer c.Close()

		var publicKeys [2]ed25519.PublicKey
		var privateKeys [2]ed25519.PrivateKey
		for seat := range 2 {
			publicKeys[seat], privateKeys[seat], _ = ed25519.GenerateKey(nil)
		}
		terms := client.Terms{Match: "m-2041", Number: 1, Scheme: scheme, Length: 7}
		g, err := c.Seal(ctx, client.Seal{
			Terms:   terms,
			Players: [2]string{"ann@example.org", "bob@example.org"},
			Keys:    publicKeys,
		})
		testenv.Check(t, err)

		var tables [2]*client.Table
		for seat := range events.Seat(2) {
			tables[seat] = testenv.Must(sit(t.TempDir(), &ledger.Chain, onlyAlarms(t), terms, seat, privateKeys[seat]))
		}
		push := func() {
			for _, table := range tables {
				testenv.Check(t, table.Receive(overTheWire(g.Entries(table.After()))...))
			}
		}
		push()
		for seat, idle := me, 0; g.State().Next != ""; seat = seat.Other() {
			command, err := answer(tables[seat], seat, player{})
			if idle++; errors.Is(err, client.ErrNotDue) && idle < 2 {
				continue
			}
			testenv.Check(t, err)
			testenv.Check(t, onCommand(ctx, g, seat, overTheWire(command), push))
			idle = 0
		}

		result, err := checkRecord(ctx, c, g, tables[me], nil)
		if err != nil || result.Verdict != verify.Verified || result.Grade != verify.Signed || g.State().Result.Points != 2 {
			t.Errorf("%s: %s, %s, %v, with the result %v", scheme, result.Verdict, result.Grade, err, g.State().Result)
		}
		shown := 0
		testenv.Check(t, spectate(ctx, c, g.ID(), func(*events.Entry) { shown++ }))
		if shown != len(g.Entries(0)) {
			t.Errorf("%s: a spectator saw %d of %d entries", scheme, shown, len(g.Entries(0)))
		}
	}
}

func actForBot(ctx context.Context, g *client.Game, bot player) (err error) {
	switch s := g.State(); {
	case s.Next == events.KindMove:
		_, err = g.Move(ctx, bot.Play(s)) // or g.MoveText(ctx, "24/18 13/11")
	case s.Next == events.KindCube:
		_, err = g.Cube(ctx, bot.TakeOrDrop(s))
	case s.MayDouble && bot.Doubles(s):
		_, err = g.Cube(ctx, events.ActionDouble)
	}
	return err
}

func TestGuideBotAwayAndRestart(t *testing.T) {
	ctx, ledger, seat := t.Context(), startLedger(t), me
	c := dial(t, ledger, overHTTP)
	terms := client.Terms{Match: "b-1", Number: 1, Scheme: events.SchemeLive, House: new(them), First: new(them)}
	g := testenv.Must(c.Seal(ctx, client.Seal{Terms: terms, Players: players}))
	id := g.ID()

	var err error
	_, err = g.Away(ctx, seat)
	testenv.Check(t, err)
	testenv.Must(g.Roll(ctx))
	g, err = c.Resume(ctx, id)
	testenv.Check(t, err)
	testenv.Check(t, actForBot(ctx, g, player{}))
	_, err = g.Reveal(ctx, game.Result{End: events.EndTimeout, Winner: events.Some(seat.Other()), Points: 1})
	testenv.Check(t, err)

	result, err := checkRecord(ctx, c, g, testenv.Must(sit(t.TempDir(), &ledger.Chain, onlyAlarms(t), terms, seat, nil)), nil)
	if steps := result.Steps; err != nil || result.Verdict != verify.Verified || steps.ByServer != 1 || steps.Anchors != 1 || steps.Moves != 1 {
		t.Errorf("%s with %+v, %v", result.Verdict, steps, err)
	}
}

func TestGuideLongNardy(t *testing.T) {
	ctx, ledger, winner := t.Context(), startLedger(t), them
	c := dial(t, ledger, overHTTP)
	terms := client.Terms{
		Match: "n-77", Number: 1, Scheme: events.SchemeLive,
		Rules: events.RulesDice, Variant: "long-nardy", Options: []events.Option{events.OptionReroll},
	}
	g, err := c.Seal(ctx, client.Seal{Terms: terms, Players: players})
	testenv.Check(t, err)
	table := testenv.Must(sit(t.TempDir(), &ledger.Chain, onlyAlarms(t), terms, me, nil))
	for range 10 {
		testenv.Check(t, table.Receive(g.Entries(table.After())...))
		if g.State().Awaited[me] {
			testenv.Must(g.Relay(ctx, me, testenv.Must(table.Contribute())))
		}
		if g.State().Awaited[them] {
			testenv.Must(g.Contribute(ctx, them, value))
		}
		testenv.Must(g.Roll(ctx))
	}
	_, err = g.Reveal(ctx, game.Result{End: events.EndBearoff, Winner: events.Some(winner), Points: 2})
	testenv.Check(t, err)
	if result, err := checkRecord(ctx, c, g, table, nil); err != nil || result.Verdict != verify.Verified || result.Steps.Rolls != 10 {
		t.Errorf("%s with %+v, %v", result.Verdict, result.Steps, err)
	}
}
