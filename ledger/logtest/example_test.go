package logtest_test

import (
	"fmt"
	"os"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/logtest"
)

func Example() {
	dir, err := os.MkdirTemp("", "log")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(dir) }()
	log, err := logtest.New(dir, logtest.Config{Schemes: []events.Scheme{events.SchemeSealed}, Rules: events.RulesDice, Rolls: 10})
	if err == nil {
		err = log.Play(3, 0)
	}
	fmt.Println(log.Games, log.Checkpoint.Size, err)
	// Output: [1 2 3] 46 <nil>
}

func TestASeedGivesOneLog(t *testing.T) {
	root := func(seed uint64) events.Hash {
		return logtest.Build(t, logtest.Config{Seed: seed, Games: 3, Signed: true, Witnessed: true}).Checkpoint.Root
	}
	if first := root(1); first != root(1) || first == root(2) {
		t.Error("the log does not depend on its seed alone")
	}
}

func TestOwnRounds(t *testing.T) {
	for own, want := range map[bool]int{false: 1, true: 8} {
		rounds := map[int64]bool{}
		logtest.Build(t, logtest.Config{Games: 8, Schemes: []events.Scheme{events.SchemeSealed}, OwnRounds: own, Cheat: func(e *events.Entry) {
			if e.Kind == events.KindAnchor {
				rounds[e.Round] = true
			}
		}})
		if len(rounds) != want {
			t.Errorf("own rounds %v: 8 games have %d rounds, not %d", own, len(rounds), want)
		}
	}
}
