package broker_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/nats-io/nats.go/jetstream"

	"github.com/rollbook/rollbook/ledger/broker"
)

func Example() {
	store, _ := os.MkdirTemp("", "nats")
	defer func() { _ = os.RemoveAll(store) }()
	b, err := broker.Start(broker.Config{StoreDir: store})
	if err != nil {
		log.Print(err)
		return
	}
	defer b.Close()

	stream, _ := jetstream.New(b.Stream)
	_, err = stream.AccountInfo(context.Background())
	fmt.Println("JetStream for the ledger:", err == nil)
	games, _ := jetstream.New(b.Games)
	_, err = games.AccountInfo(context.Background())
	fmt.Println("JetStream for game servers:", err == nil)
	// Output:
	// JetStream for the ledger: true
	// JetStream for game servers: false
}
