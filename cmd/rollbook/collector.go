package main

import (
	"os"
	"runtime/debug"
)

// ballast counts as live heap, but is never touched, so it takes no memory.
var ballast []byte //nolint:unused // Being held is its use.

// tuneCollector lets the heap grow by half of what is in use plus 64 MB, unless
// the user has set the collector. By default it grows by all that is in use: a
// busy ledger with few games would collect a hundred times a second, and one
// with many would take twice their memory.
func tuneCollector() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	ballast = make([]byte, 128<<20)
	debug.SetGCPercent(50)
}
