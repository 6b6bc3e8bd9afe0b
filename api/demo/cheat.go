package demo

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/dice"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/datadir"
)

const (
	cheatName  = "loaded-dice"
	loadedRoll = 4 // the house's second
)

// caught is how a cheat came out.
type caught struct {
	result verify.Result
	alarm  *client.Finding
}

// catchCheat has a server load a roll, in a log of its own. It holds the seed of
// a sealed game: the one case in which a ledger cannot refuse wrong dice at once.
func (d *demo) catchCheat(ctx context.Context) (_ *caught, err error) {
	folder := d.path("cheat")
	if err := os.RemoveAll(folder); err != nil {
		return nil, err
	}
	if _, err := datadir.Init(folder, origin+"-cheat", d.beacon.Chain(), nil); err != nil {
		return nil, err
	}
	own, err := stack.Start(ctx, stack.Options{Data: folder, Listen: "127.0.0.1:0", Postgres: stack.PostgresOff, Beacons: d.beacon, Log: d.Log})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, own.Close()) }()
	c, secret, err := dial(ctx, own, cheatName)
	if err != nil {
		return nil, err
	}
	defer c.Close()

	ch := &cheat{ledger: own.Ledger, client: c, secret: secret}
	if err := ch.play(ctx); err != nil {
		return nil, fmt.Errorf("the cheating server: %w", err)
	}
	record, err := c.Record(ctx, ch.game.ID())
	if err != nil {
		return nil, err
	}
	result, err := ch.table.CheckRecord(record, own.Trust.Policy)
	alarm, raised := errors.AsType[*client.Finding](err)
	if !raised || result.Verdict != verify.Failed {
		return nil, errors.Join(fmt.Errorf("the cheating server was not caught: its game is %s", result.Verdict), err)
	}
	return &caught{result, alarm}, d.save("cheat", record)
}

type cheat struct {
	ledger *ledger.Ledger
	client *client.Client
	secret *client.Secret
	game   *client.Game
	table  *client.Table // its victim's
	value  events.Hex    // that table's
}

func (c *cheat) play(ctx context.Context) error {
	if err := c.open(ctx); err != nil {
		return err
	}
	var roll *events.Entry
	for range loadedRoll - 1 {
		var err error
		if roll, err = c.game.Roll(ctx); err != nil {
			return err
		}
	}
	if err := c.table.Receive(c.game.Entries(0)...); err != nil {
		return err
	}
	// The client refuses to cheat, so these two commands go around it.
	seed := c.secret.Seed(c.client.Genesis().Hash, cheatName, "rigged", 1, 1)
	for _, answer := range c.ledger.Submit(ctx, ledger.Server{Name: cheatName}, []events.Command{
		{Kind: events.KindRoll, Game: roll.Game, N: loadedRoll, Dice: c.load(seed)},
		{Kind: events.KindReveal, Game: roll.Game, Seed: &seed, End: events.EndResign, Winner: new(events.Seat(1)), Points: new(1)},
	}) {
		if answer.Error != nil {
			return answer.Error
		}
	}
	return nil
}

func (c *cheat) open(ctx context.Context) error {
	terms := client.Terms{
		Match: "rigged", Number: 1, Custody: events.CustodyServer, Rules: events.RulesDice,
		First: new(events.Seat(0)), House: new(events.Seat(1)),
	}
	device, err := client.NewDevice(client.DeviceConfig{Store: new(client.MemoryStore), Chain: &c.client.Genesis().Genesis.Beacon})
	if err != nil {
		return err
	}
	if c.table, err = device.Sit(terms, 0, nil); err != nil {
		return err
	}
	if c.game, err = c.client.Seal(ctx, client.Seal{Terms: terms, Players: [2]string{"victim", "house"}}); err != nil {
		return err
	}
	if err := c.table.Receive(c.game.Entries(0)...); err != nil {
		return err
	}
	contribution, err := c.table.Contribute()
	if err != nil {
		return err
	}
	c.value = contribution.Value
	if _, err := c.game.Relay(ctx, 0, contribution); err != nil {
		return err
	}
	return c.table.Receive(c.game.Entries(0)...)
}

// load returns a high double that the draw does not give.
func (c *cheat) load(seed events.Seed) *events.Dice {
	draw := dice.Draw{Match: "rigged", Number: 1, Values: [2][]byte{c.value}}
	for _, e := range c.game.Entries(0) {
		if e.Kind == events.KindAnchor {
			draw.Anchor = dice.Anchor(e.Signature)
		}
	}
	if draw.Roll(seed, loadedRoll) == (events.Dice{6, 6}) {
		return &events.Dice{5, 5}
	}
	return &events.Dice{6, 6}
}
