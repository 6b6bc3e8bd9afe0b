package tiles_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func Example() {
	dir, err := os.MkdirTemp("", "log")
	if err != nil {
		log.Panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()

	raw := []byte("hello")
	head, err := tiles.NewWriter(dir).Append([]*events.Entry{{Raw: raw, Hash: events.LeafHash(raw)}})
	if err != nil {
		log.Panic(err)
	}

	reader, err := tiles.Open(dir)
	if err != nil {
		log.Panic(err)
	}
	entries, err := reader.Tree(head).Bundle(context.Background(), 0)
	fmt.Printf("%s has %q, %v\n", tiles.Path(tiles.At(tiles.BundleLevel, 0, head.N)), entries, err)
	// Output: tile/entries/000.p/1 has ["hello"], <nil>
}
