package roster_test

import (
	"fmt"
	"os"

	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/roster"
)

func Example() {
	path, _ := os.MkdirTemp("", "data")
	defer func() { _ = os.RemoveAll(path) }()
	dir, _ := datadir.Init(path, "example.org/log", beacon.Quicknet(), nil)

	token, _ := roster.Add(dir, "mysite", "match")
	r, _ := roster.Open(dir)
	fmt.Println(r.Admit(token))
	// Output: {mysite match} true
}
