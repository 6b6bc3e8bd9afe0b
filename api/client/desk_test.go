package client_test

import (
	"crypto/ed25519"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

// The device under test has seat 0.
const me, them events.Seat = 0, 1

var myKey = ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))

// A desk is a game server and a ledger in one pair of hands, free to show a
// device any entries at all.
type desk struct {
	t      *testing.T
	beacon *devbeacon.Beacon
	chain  events.Chain
	now    int64 // Unix milliseconds, for the device too
	index  int64

	terms   client.Terms
	entries []*events.Entry
	game    *game.Game

	store    client.Store
	table    *client.Table
	reported chan *client.Finding
}

func newDesk(t *testing.T, terms client.Terms) *desk {
	start := time.Unix(1_800_000_000, 0)
	beacon := testenv.Must(devbeacon.New([32]byte{}, start, time.Second, nil))
	terms.Match, terms.Number = "m", 1
	d := &desk{t: t, beacon: beacon, chain: beacon.Chain(), now: start.UnixMilli() + 100_000, terms: terms}
	d.store, d.reported = new(client.MemoryStore), make(chan *client.Finding, 100)
	d.reload()
	return d
}

// reload starts the device's app again.
func (d *desk) reload() {
	device := testenv.Must(client.NewDevice(client.DeviceConfig{
		Store: d.store, Chain: &d.chain,
		Now:    func() time.Time { return time.UnixMilli(d.now) },
		Report: func(t *client.Table, f *client.Finding) { _ = t.Wait(); d.reported <- f },
	}))
	d.table = testenv.Must(device.Sit(d.terms, me, myKey))
}

func (d *desk) fill() *game.Fill {
	d.index++
	return &game.Fill{
		Stamp: events.Stamp{I: d.index, T: d.now},
		Round: d.chain.RoundAt(d.now) + 3,
		Deal:  func(at events.Stamp) events.Seed { return sha256.Sum256(fmt.Append(nil, at.I)) },
	}
}

// seal starts the game anew, on the terms as changed by edits.
func (d *desk) seal(edits ...func(*events.Entry)) {
	t := d.terms
	command := &events.Command{
		Kind: events.KindSeal, Match: t.Match, Number: t.Number, Scheme: t.Scheme, House: t.House, First: t.First,
		Keys: &[2]events.Hex{events.Hex(myKey[ed25519.SeedSize:])},
	}
	d.entries = nil
	d.add(game.CompleteSeal(command, "desk", [2]string{"ann", "bob"}, d.fill()), edits)
}

// log adds the entry of a command, as changed by edits.
func (d *desk) log(c events.Command, edits ...func(*events.Entry)) {
	d.t.Helper()
	e, refusal := d.game.Complete(&c, d.fill())
	if refusal != nil {
		d.t.Fatal(refusal)
	}
	d.add(e, edits)
}

// add lets an entry break the rules only if it is edited.
func (d *desk) add(e *events.Entry, edits []func(*events.Entry)) {
	d.t.Helper()
	for _, edit := range edits {
		edit(e)
	}
	testenv.Must(e.Spell(nil))
	d.entries = append(d.entries, e)
	var fault *events.Fault
	if e.Kind == events.KindSeal {
		d.game, fault = game.Open(e, &d.chain)
	} else {
		fault = d.game.Apply(e, game.Trusting{})
	}
	if fault != nil && len(edits) == 0 {
		d.t.Fatal(fault)
	}
}

// takeBack undoes the newest entries.
func (d *desk) takeBack(n int) {
	kept := slices.Clone(d.entries[:len(d.entries)-n])
	d.entries = nil
	for _, e := range kept {
		d.add(e, nil)
	}
}

// show sends the device all entries, and returns its answer once it has checked them.
func (d *desk) show() error {
	return errors.Join(d.table.Receive(d.entries...), d.table.Wait())
}

// shown is show for entries that the device must accept.
func (d *desk) shown() *client.Table {
	d.t.Helper()
	if err := d.show(); err != nil {
		d.t.Fatal(err)
	}
	return d.table
}

func (d *desk) plays() []events.Play {
	turn, _ := d.game.MoveDue()
	board := d.game.Board()
	return append(board.Plays(turn.Seat, turn.Dice), events.Play{})
}

func (d *desk) move(play events.Play) {
	turn, _ := d.game.MoveDue()
	d.log(events.Command{Kind: events.KindMove, N: turn.N, Play: &events.Move{Pairs: play}})
}

func (d *desk) roll(edits ...func(*events.Entry)) {
	d.log(events.Command{Kind: events.KindRoll, N: d.game.N()}, edits...)
}

func (d *desk) cube(seat events.Seat, action events.Action) {
	d.log(events.Command{Kind: events.KindCube, N: d.game.N(), Seat: &seat, Action: action})
}

func (d *desk) anchor(edits ...func(*events.Entry)) {
	round := d.game.PendingRound()
	d.now = max(d.now, d.chain.Time(round))
	e := d.game.Step(events.KindAnchor, d.fill().Stamp)
	e.N, e.Round, e.Signature = d.game.N(), round, d.beacon.Sign(round).Signature
	d.add(e, edits)
}

func (d *desk) reveal(end events.End) { d.log(events.Command{Kind: events.KindReveal, End: end}) }

// step plays the next step honestly, and shows it.
func (d *desk) step() {
	d.t.Helper()
	table := d.shown()
	switch s := table.State(); {
	case s.Awaited[them]:
		d.log(events.Command{Kind: s.Next, N: s.N, Seat: new(them), Value: make(events.Hex, 16)})
	case s.Awaited[me]:
		d.log(testenv.Must(table.Contribute()))
	case s.Next == events.KindAnchor:
		d.anchor()
	case s.Next == events.KindRoll:
		d.roll()
	case s.Next == events.KindMove && s.Seat.V == me:
		d.log(testenv.Must(table.Move(d.plays()[0])))
	case s.Next == events.KindMove:
		d.move(d.plays()[0])
	default:
		d.reveal("")
	}
	d.shown()
}

// playTo seals the game if need be, and plays honestly until a kind of step with an n is next.
func (d *desk) playTo(next events.Kind, n int) {
	d.t.Helper()
	if d.game == nil {
		d.seal()
	}
	for s := d.shown().State(); s.Next != next || n != 0 && s.N != n; s = d.table.State() {
		d.step()
	}
}

func kinds(findings []*client.Finding) (kinds []client.FindingKind) {
	for _, f := range findings {
		kinds = append(kinds, f.Kind)
	}
	return kinds
}
