// Package ordeal holds the tests that put real rollbook processes through what
// ends logs: kills, failing writes, damaged files, full disks, false clocks,
// partitions and floods. Each ends with the same check: every entry that was
// acknowledged is in the log, every checkpoint that was served is a part of the
// last, and the audit is clean.
//
// They run on Linux, under the build tag faults:
//
//	go test -tags faults -v ./ledger/internal/ordeal
package ordeal
