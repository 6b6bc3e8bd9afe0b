package localpg_test

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/rollbook/rollbook/projector/localpg"
)

func ExampleStart() {
	server, err := localpg.Start(context.Background(), localpg.Config{Dir: "data/postgres"})
	if unavailable, ok := errors.AsType[*localpg.UnavailableError](err); ok {
		fmt.Println("going on without search:", unavailable)
		return
	} else if err != nil {
		log.Fatal(err)
	}
	defer server.Close()
	fmt.Printf("psql '%s'\n", server.URL())
}
