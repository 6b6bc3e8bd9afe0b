package projector_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector"
)

func Example() {
	ctx := context.Background()
	source, err := tiles.Open("mirror")
	if err != nil {
		log.Fatal(err)
	}
	db, err := projector.Open("postgres:///dice", "")
	if err != nil {
		log.Fatal(err)
	}
	defer db.Close()
	if _, err := db.Project(ctx, projector.Config{Source: source}); err != nil {
		log.Print(err)
		return
	}
	if page, err := db.Search(ctx, projector.Filter{Verdict: "failed"}); err == nil {
		for _, g := range page.Games {
			fmt.Println(g.Server, g.ID, g.Fault)
		}
	}
}
