package datadir_test

import (
	"fmt"
	"log"
	"os"

	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/ledger/datadir"
)

func Example() {
	path, _ := os.MkdirTemp("", "data")
	defer func() { _ = os.RemoveAll(path) }()
	dir, err := datadir.Init(path, "dice.example.org/2027", beacon.Quicknet(), nil)
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(dir.Genesis.Origin, "anchors in", dir.Genesis.Beacon.ID)
	// Output: dice.example.org/2027 anchors in quicknet
}
