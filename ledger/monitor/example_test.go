package monitor_test

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/rollbook/rollbook/ledger/monitor"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func Example() {
	dir, _ := os.MkdirTemp("", "monitor")
	defer func() { _ = os.RemoveAll(dir) }()
	reader, err := tiles.Open("../../testdata/conformance/roll-after-reveal/log")
	if err != nil {
		panic(err)
	}
	err = monitor.Run(context.Background(), monitor.Config{
		Reader: reader, State: filepath.Join(dir, "state"), Every: time.Second,
		Findings: os.Stdout, Log: slog.New(slog.DiscardHandler),
	})
	fmt.Println(err != nil)
	// Output:
	// {"fault":"orphan","entry":40,"detail":"this roll is of game 11, which is not sealed or is revealed already"}
	// true
}
