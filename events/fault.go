package events

import (
	"errors"
	"fmt"
)

// A Code names a fault, or another reason to refuse a command.
type Code string

// The faults of a log.
const (
	CodeCheckpoint Code = "checkpoint"
	CodeTree       Code = "tree"
	CodeProof      Code = "proof"
	CodeEncoding   Code = "encoding"
	CodeChain      Code = "chain"
	CodeGenesis    Code = "genesis"
	CodeWitness    Code = "witness"
	CodeOrphan     Code = "orphan"
)

// The faults of a game.
const (
	CodeSeal       Code = "seal"
	CodeDuplicate  Code = "duplicate"
	CodeReuse      Code = "reuse"
	CodeLink       Code = "link"
	CodeOrder      Code = "order"
	CodeSignature  Code = "signature"
	CodeRound      Code = "round"
	CodeBeacon     Code = "beacon"
	CodeCommitment Code = "commitment"
	CodeDice       Code = "dice"
	CodeRules      Code = "rules"
)

// NoEntry is the Entry of a [Fault] that lies with none, such as a checkpoint's.
const NoEntry = -1

// A Fault is a broken rule of the protocol, as in section 7 of docs/protocol.md.
type Fault struct {
	Code   Code
	Entry  int64  // the index of the entry at fault, or [NoEntry]
	Detail string // what was logged, and what it should have been
	Cause  string // a likely cause, where one fits
}

// Faultf returns a fault of the entry with an index.
func Faultf(code Code, entry int64, format string, args ...any) *Fault {
	return &Fault{Code: code, Entry: entry, Detail: fmt.Sprintf(format, args...)}
}

// AsFault returns the fault that err is or wraps, or nil.
func AsFault(err error) *Fault {
	fault, _ := errors.AsType[*Fault](err)
	return fault
}

func (f *Fault) Error() string {
	if f.Entry == NoEntry {
		return f.explain()
	}
	return fmt.Sprintf("entry %d: %s", f.Entry, f.explain())
}

func (f *Fault) explain() string {
	if f.Cause == "" {
		return f.Detail
	}
	return f.Detail + "; likely cause: " + f.Cause
}

// Refusal returns the answer to a command whose entry would have had this fault.
func (f *Fault) Refusal() *Refusal { return Refusef(f.Code, "%s", f.explain()) }

// Follows checks that e may come next in a log whose newest entry is before,
// which is nil if the log is empty.
func (e *Entry) Follows(before *Entry) *Fault {
	var want Stamp
	if before != nil {
		want = Stamp{before.I + 1, before.T, before.Hash}
	}
	switch {
	case e.I != want.I:
		return Faultf(CodeChain, want.I, "its i is %d", e.I)
	case e.Prev != want.Prev:
		return Faultf(CodeChain, want.I, "its prev is %v, not %v", e.Prev, want.Prev)
	case e.T < want.T:
		return Faultf(CodeChain, want.I, "its time is %d ms before that of the entry before it", want.T-e.T)
	}
	return nil
}
