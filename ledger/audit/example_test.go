package audit_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func Example() {
	reader, err := tiles.Open("../../testdata/conformance/one-roll-changed/log")
	if err != nil {
		log.Fatal(err)
	}
	report, err := audit.New(reader, audit.Options{
		Entry: func(e *events.Entry, g *verify.Game) error {
			if e.Kind == events.KindReveal && g.Fault != nil {
				fmt.Println("game", g.ID, "has the fault", g.Fault.Code)
			}
			return nil
		},
	}).Run(context.Background())
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(report.Verdict, report.Games.Verified, report.Games.Failed)
	// Output:
	// game 10 has the fault dice
	// failed 2 1
}
