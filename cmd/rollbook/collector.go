package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// tuneCollector lets the heap grow by a quarter of what is in use plus 48 MB,
// unless the user has set the collector. By default it grows by all that is in
// use: a busy ledger with few games would collect a hundred times a second, and
// one with many would take twice their memory.
func tuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retune([]metrics.Sample{{Name: "/gc/heap/live:bytes"}})
	}
}

// retune runs again after each collection.
func retune(live []metrics.Sample) {
	const slack, leastLive = 48 << 20, 8 << 20
	metrics.Read(live)
	debug.SetGCPercent(25 + int(100*slack/max(live[0].Value.Uint64(), leastLive)))
	runtime.AddCleanup(new([64]byte), retune, live)
}
