package client_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
)

// A game server rolls once for a player against the house.
func ExampleClient() {
	ctx := context.Background()
	c, err := client.Dial(ctx, client.Config{URLs: []string{"http://127.0.0.1:8080"}, Token: os.Getenv("ROLLBOOK_TOKEN")})
	if err != nil {
		log.Fatal(err)
	}
	terms := client.Terms{Match: "m1", Number: 1, House: new(events.Seat(1))}
	g, err := c.Seal(ctx, client.Seal{Terms: terms, Players: [2]string{"ann", "bot"}})
	if err != nil {
		log.Fatal(err)
	}
	if _, err := g.Contribute(ctx, 0, []byte("from the player")); err != nil {
		log.Fatal(err)
	}
	roll, err := g.Roll(ctx)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(roll.Dice)
	c.Close()
}

// A device refuses a seal on other terms than its player agreed to.
func ExampleDevice() {
	device, _ := client.NewDevice(client.DeviceConfig{Store: new(client.MemoryStore)})
	table, _ := device.Sit(client.Terms{Match: "m1", Number: 1, Scheme: events.SchemeLive}, 0, nil)

	sent := game.CompleteSeal(
		&events.Command{Match: "m1", Number: 1, Scheme: events.SchemeSealed, Commitment: &events.Commitment{1}},
		"site", [2]string{"ann", "bob"}, &game.Fill{Stamp: events.Stamp{I: 1}},
	)
	fmt.Println(table.Receive(sent))
	// Output: alarm/terms: the seal has sealed as its scheme, but the terms have live
}
