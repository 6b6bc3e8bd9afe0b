package client_test

import (
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/internal/testenv"
)

// With the device's seat first, odd rolls are its own and even ones the other seat's.
var (
	live           = client.Terms{Scheme: events.SchemeLive, First: new(me)}
	liveWithHouse  = client.Terms{Scheme: events.SchemeLive, First: new(me), House: new(them)}
	sealed         = client.Terms{Scheme: events.SchemeSealed, First: new(me)}
	correspondence = client.Terms{Scheme: events.SchemeCorrespondence, First: new(me)}
)

func loadDice(e *events.Entry) { e.Dice[0] = e.Dice[0]%6 + 1 }

var cheats = []struct {
	name  string
	terms client.Terms
	cheat func(*desk)
	want  client.FindingKind
}{
	{"asks again for a value, under a new commitment", live, func(d *desk) {
		d.playTo(events.KindRoll, 3)
		d.takeBack(3) // the value, the move and roll 2, whose next is the commitment
		d.roll()
	}, client.AlarmRewritten},
	{"rolls again with its own value, after the player's was logged", live, func(d *desk) {
		d.playTo(events.KindRoll, 3)
		d.takeBack(1)
		d.log(events.Command{Kind: events.KindContribution, N: 3, Seat: new(me), By: events.ByServer})
	}, client.AlarmRewritten},
	{"changes the commitment in the seal", live, func(d *desk) {
		d.playTo(events.KindRoll, 1)
		d.index = 0
		d.seal(func(e *events.Entry) { e.Seal.Commitment[0]++ })
	}, client.AlarmRewritten},
	{"rolls with a seed that it did not commit to", live, func(d *desk) {
		d.playTo(events.KindRoll, 3)
		draw := d.game.Draw()
		d.roll(func(e *events.Entry) { e.Seed.V[0]++; e.Dice = draw.Roll(e.Seed.V, 3) })
	}, client.AlarmFault},
	{"doubles after it has the value", liveWithHouse, func(d *desk) {
		d.playTo(events.KindContribution, 2)
		testenv.Must(d.table.Contribute())
		d.cube(them, events.ActionDouble)
	}, client.AlarmAfterValue},
	{"doubles after it has the value, and the app was reloaded", liveWithHouse, func(d *desk) {
		d.playTo(events.KindContribution, 2)
		testenv.Must(d.table.Contribute())
		d.reload()
		d.cube(them, events.ActionDouble)
	}, client.AlarmAfterValue},
	{"changes its move after it has the value", liveWithHouse, func(d *desk) {
		d.playTo(events.KindContribution, 3)
		testenv.Must(d.table.Contribute())
		d.takeBack(1)
		d.move(d.plays()[1])
	}, client.AlarmRewritten},
	{"replaces the player's value", live, func(d *desk) {
		d.playTo(events.KindContribution, 3)
		d.log(testenv.Must(d.table.Contribute()), func(e *events.Entry) { e.Value = make(events.Hex, 16) })
	}, client.AlarmForged},
	{"replaces the player's value with one by the server", live, func(d *desk) {
		d.playTo(events.KindContribution, 3)
		testenv.Must(d.table.Contribute())
		d.log(events.Command{Kind: events.KindContribution, N: 3, Seat: new(me), By: events.ByServer})
	}, client.NoticeReplaced},
	{"shows other dice than the draw gives", live, func(d *desk) {
		d.playTo(events.KindRoll, 3)
		d.roll(loadDice)
	}, client.AlarmFault},
	{"shows other dice in a sealed game", sealed, func(d *desk) {
		d.playTo(events.KindRoll, 3)
		d.roll(loadDice)
		d.shown()
		d.log(events.Command{Kind: events.KindReveal, End: events.EndAbort}, func(*events.Entry) {})
	}, client.AlarmFault},
	{"seals the game twice", sealed, func(d *desk) {
		d.playTo(events.KindAnchor, 1)
		d.reload()
		d.seal()
	}, client.AlarmSecondSeal},
	{"names the player's seat as the house", live, func(d *desk) {
		d.seal(func(e *events.Entry) { e.Seal.House, e.Seal.Keys = events.Some(me), [2]events.Hex{} })
	}, client.AlarmTerms},
	{"names the player's seat as the house in the terms too", client.Terms{House: new(me)}, func(d *desk) {
		d.seal(func(e *events.Entry) { e.Seal.Keys = [2]events.Hex{} })
	}, client.AlarmTerms},
	{"leaves out the player's key", live, func(d *desk) {
		d.seal(func(e *events.Entry) { e.Seal.Keys = [2]events.Hex{} })
	}, client.AlarmTerms},
	{"seals under another scheme", correspondence, func(d *desk) {
		d.seal(func(e *events.Entry) { e.Seal.Scheme = events.SchemeLive })
	}, client.AlarmTerms},
	{"seals at another score", live, func(d *desk) {
		d.seal(func(e *events.Entry) { e.Seal.Length, e.Seal.Score = 7, events.Some([2]int64{0, 5}) })
	}, client.AlarmTerms},
	{"backdates a round", correspondence, func(d *desk) {
		d.playTo(events.KindContribution, 3)
		value := testenv.Must(d.table.Contribute())
		d.log(value)
		d.now += 10_000 // the entry is made only now, when its round is known
	}, client.NoticeLate},
	{"forges a beacon", correspondence, func(d *desk) {
		d.playTo(events.KindAnchor, 1)
		d.anchor(func(e *events.Entry) { e.Signature = d.beacon.Sign(e.Round + 1).Signature })
	}, client.AlarmFault},
	{"spoils the player's signature", live, func(d *desk) {
		d.playTo(events.KindContribution, 1)
		d.log(testenv.Must(d.table.Contribute()), func(e *events.Entry) { e.Sig = dice.Sign(myKey, events.Hash{}, me, e.Value) })
	}, client.AlarmFault},
	{"plays another move for the player", live, func(d *desk) {
		d.playTo(events.KindMove, 1)
		testenv.Must(d.table.Move(d.plays()[0]))
		d.move(d.plays()[1])
	}, client.AlarmForged},
	{"moves for the player", live, func(d *desk) {
		d.playTo(events.KindMove, 1)
		d.move(d.plays()[0])
	}, client.AlarmForged},
	{"takes a double that the player dropped", live, func(d *desk) {
		d.playTo(events.KindContribution, 2)
		d.cube(them, events.ActionDouble)
		testenv.Must(d.shown().Cube(events.ActionDrop))
		d.cube(me, events.ActionTake)
	}, client.AlarmForged},
	{"ignores the player's double", sealed, func(d *desk) {
		d.playTo(events.KindRoll, 3)
		testenv.Must(d.table.Cube(events.ActionDouble))
		d.roll()
	}, client.NoticeLostDouble},
	{"aborts when it has seen the roll", live, func(d *desk) {
		d.playTo(events.KindContribution, 3)
		testenv.Must(d.table.Contribute())
		d.reveal(events.EndAbort)
	}, client.NoticeUnrolled},
	{"never shows its seed", sealed, func(d *desk) {
		d.playTo(events.KindRoll, 3)
		d.now += 3600_000
		d.add(d.game.Step(events.KindLapse, d.fill().Stamp), nil)
	}, client.NoticeWithheld},
}

func TestDeviceCatchesAServerThat(t *testing.T) {
	for _, c := range cheats {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t, c.terms)
			c.cheat(d)
			err := d.show()
			findings := d.table.Findings()
			if got := kinds(findings); !slices.Equal(got, []client.FindingKind{c.want}) {
				t.Fatalf("found %v, want only %s", findings, c.want)
			}
			if reported := <-d.reported; reported != findings[0] {
				t.Errorf("reported %v, want %v", reported, findings[0])
			}
			if errors.Is(err, findings[0]) != findings[0].IsAlarm() {
				t.Errorf("after %v, the table's error is %v", findings[0], err)
			}

			d.reload()
			if after := d.table.Findings(); !reflect.DeepEqual(after, findings) {
				t.Errorf("after a reload it has found %v, want %v", after, findings)
			}
			_, err = d.table.Contribute()
			if _, stopped := errors.AsType[*client.Finding](err); stopped != findings[0].IsAlarm() {
				t.Errorf("after %v, asking for a value gives %v", findings[0], err)
			}
		})
	}
}

func TestAskingAgainGivesTheSameValue(t *testing.T) {
	d := newDesk(t, live)
	d.store = client.FolderStore(t.TempDir())
	d.reload()
	d.playTo(events.KindContribution, 3)
	first := testenv.Must(d.table.Contribute())
	for range 2 {
		if again := testenv.Must(d.shown().Contribute()); !reflect.DeepEqual(again, first) {
			t.Fatalf("gave %+v, and then %+v", first, again)
		}
		d.reload()
	}
	d.log(first)
	d.playTo(events.KindContribution, 5)
	if next := testenv.Must(d.table.Contribute()); slices.Equal(next.Value, first.Value) {
		t.Error("gave the same value for the next commitment")
	}
}
