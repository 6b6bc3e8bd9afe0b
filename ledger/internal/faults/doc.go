// Package faults names the points at which the ledger's storage can fail, so
// that tests can make it fail there. A normal build holds none of that: [Do]
// just runs its operation.
//
// Under the build tag faults, the variable [Env] names a control file, which is
// read again at every point. Each of its lines is
//
//	MODE PATTERN
//
// where PATTERN is a regular expression that is looked for in the point's name,
// and MODE is one of
//
//	before       fail without running the operation
//	after        run the operation, then fail all the same
//	exit-before  end the process at once, without running the operation
//	exit-after   run the operation, then end the process at once
//
// The first line that matches counts, for as long as it stays in the file. Each
// injected fault adds the point's name as a line to the control file's
// neighbour with the suffix ".hits", so that a test can wait for it.
//
// Its neighbour with the suffix ".clock" holds a duration, such as -1h, by which
// [Now] is wrong.
package faults

import "errors"

// Env is the environment variable that names the control file.
const Env = "ROLLBOOK_FAULTS"

// ExitStatus is that of a process which a fault point has ended.
const ExitStatus = 86

// ErrInjected is wrapped by the error of a point that was told to fail.
var ErrInjected = errors.New("injected fault")
