package ledger_test

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/broker"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func Example() {
	ctx := context.Background()
	path := must(os.MkdirTemp("", "rollbook"))
	defer func() { _ = os.RemoveAll(path) }()

	drand := must(devbeacon.New([32]byte{1}, time.Now(), time.Second, nil))
	dir := must(datadir.Init(path, "dice.example/log", drand.Chain(), nil))
	nats := must(broker.Start(broker.Config{StoreDir: dir.Path("nats")}))
	defer nats.Close()
	l := must(ledger.Open(ctx, ledger.Config{Dir: dir, NATS: nats.Stream, Beacons: drand}))
	defer l.Close()

	seal := events.Command{Kind: events.KindSeal, Match: "m1", Number: 1, Players: &[2]string{"ann", "bob"}}
	for range 2 {
		answer := l.Submit(ctx, ledger.Server{Name: "site"}, []events.Command{seal})[0]
		fmt.Println("game", answer.Entry.I, answer.Entry.Seal.Scheme)
	}
	// Output:
	// game 1 sealed
	// game 1 sealed
}
