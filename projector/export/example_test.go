package export_test

import (
	"context"
	"fmt"
	"io"
	"log"

	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector/export"
)

func ExampleWrite() {
	source, err := tiles.Open("../../testdata/conformance/sealed/log")
	if err != nil {
		log.Fatal(err)
	}
	done, err := export.Write(context.Background(), io.Discard, source, export.Options{Format: export.CSV, Table: export.Games})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(done.Rows, "games in", done.Checkpoint.Size, "entries")
	// Output: 3 games in 39 entries
}
