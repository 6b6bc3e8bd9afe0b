// Package audit checks a whole log in a folder or at a URL, on all cores, and cuts
// records from it. An [Audit] can follow a growing log, stop, and go on later. Its
// hooks see each checked entry in order, so mirrors, projectors, statistics and
// exports are built on it.
package audit

import (
	"context"
	"errors"
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// Options say whom an audit trusts and who is told what it finds. The hooks may
// be nil. They are called in order from the goroutine that runs the audit, and an
// error from one ends that run.
type Options struct {
	Trust trust.Trust

	// Entry, Regrade and Earlier are those of [verify.Hooks]. Entry sees only
	// entries that are proven to be in the signed tree. The memory of an Entry is
	// used again after its batch, but what it points to, such as Raw, is not.
	Entry   func(e *events.Entry, g *verify.Game) error
	Regrade func(game int64, from, to verify.Grade) error
	Earlier func(seals []*events.Entry) ([]verify.Clash, error)

	// Finding is told of each game as it fails, before Entry.
	Finding func(Finding) error
	// Batch is called after each batch of at most [BatchSize] entries, with the
	// number that is checked and the size of the checkpoint.
	Batch func(done, total int64) error
}

// An Audit is the check of one log. It is not safe for concurrent use.
type Audit struct {
	reader  *tiles.Reader
	options Options

	// These are set once the genesis is read.
	genesis *events.Entry
	judge   *verify.Judge
	auditor *verify.Auditor

	checkpoint trust.Checkpoint // the newest that was taken; the auditor may be short of it
	findings   []Finding        // of this run
	spare      spare
}

// New returns an audit that has read nothing yet.
func New(reader *tiles.Reader, options Options) *Audit {
	return &Audit{reader: reader, options: options}
}

// Genesis returns entry 0, or nil if it has not been read.
func (a *Audit) Genesis() *events.Entry { return a.genesis }

// Checkpoint returns the checkpoint that the audit has reached or is on its way to.
func (a *Audit) Checkpoint() trust.Checkpoint { return a.checkpoint }

// Size returns the number of entries that have been checked.
func (a *Audit) Size() int64 {
	if a.auditor == nil {
		return 0
	}
	return a.auditor.Size()
}

// Run checks the log up to its newest checkpoint, from where the last run stopped.
//
// A fault of the log is in the report, and is also the error: an [*events.Fault],
// which a [*Fork] may wrap. A failed game is a finding, and no error. Any other
// error leaves the report unfinished, such as [ErrBehind], [verify.ErrUpgraded] or
// a missing file, and a later run may get past it.
func (a *Audit) Run(ctx context.Context) (Report, error) {
	note, err := a.reader.Checkpoint(ctx)
	if err != nil {
		return a.report(err), err
	}
	return a.RunTo(ctx, note)
}

// RunTo is [Audit.Run] up to a signed checkpoint that the caller has fetched.
func (a *Audit) RunTo(ctx context.Context, note []byte) (Report, error) {
	a.findings = nil
	err := a.run(ctx, note)
	return a.report(err), err
}

func (a *Audit) run(ctx context.Context, note []byte) error {
	if err := a.begin(ctx, note); err != nil {
		return err
	}
	c, err := a.judge.Log().Open(note)
	if err != nil {
		return err
	}
	tree := a.reader.Tree(c.Tree())
	if err := a.checkGrowth(ctx, c, tree); err != nil {
		return err
	}
	a.checkpoint = c
	hashes := tree.Hashes(ctx)
	for entries, err := range a.spare.batches(ctx, a.reader, tree, a.Size()) {
		if err == nil {
			err = a.auditor.Feed(entries, hashes)
		}
		if err == nil && a.options.Batch != nil {
			err = a.options.Batch(a.Size(), c.Size)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// begin reads the genesis, unless an earlier run has.
func (a *Audit) begin(ctx context.Context, note []byte) error {
	if a.auditor != nil {
		return nil
	}
	genesis, judge, err := readGenesis(ctx, a.reader, note, a.options.Trust)
	if err == nil {
		a.start(genesis, judge)
	}
	return err
}

func (a *Audit) start(genesis *events.Entry, judge *verify.Judge) {
	a.genesis, a.judge = genesis, judge
	a.auditor = verify.NewAuditor(judge, verify.Hooks{Entry: a.checked, Regrade: a.options.Regrade, Earlier: a.options.Earlier})
}

func (a *Audit) checked(e *events.Entry, g *verify.Game) error {
	if g != nil && g.Fault != nil && g.FailedAt == e.I && !g.Replaying {
		finding := Finding{g.ID, g.Seal.Server, verify.NewFaultJSON(g.Fault)}
		a.findings = append(a.findings, finding)
		if a.options.Finding != nil {
			if err := a.options.Finding(finding); err != nil {
				return err
			}
		}
	}
	if a.options.Entry == nil {
		return nil
	}
	return a.options.Entry(e, g)
}

// readGenesis returns entry 0, if it is sound and its key has signed the checkpoint.
func readGenesis(ctx context.Context, reader *tiles.Reader, note []byte, t trust.Trust) (*events.Entry, *verify.Judge, error) {
	c, err := trust.Peek(note)
	if err == nil {
		err = checkPinned(note, t.Policy)
	}
	if err != nil {
		return nil, nil, err
	}
	if c.Size == 0 {
		return nil, nil, events.Faultf(events.CodeGenesis, events.NoEntry, "the checkpoint is of an empty log, which has no genesis")
	}
	bundle, err := reader.Bundle(ctx, 0, c.Size)
	if err != nil {
		return nil, nil, err
	}
	genesis, judge, err := openGenesis(bundle[0], note, t)
	if err == nil {
		return genesis, judge, nil
	}
	// A damaged copy of entry 0 must not pass for a fault of the log's operator.
	leaves, _ := reader.Tile(ctx, tiles.At(0, 0, c.Size))
	if leaves != nil && events.Hash(leaves) != events.LeafHash(bundle[0]) {
		err = events.Faultf(events.CodeTree, 0, "%s and its hash tile disagree", reader.Locate(tiles.At(tiles.BundleLevel, 0, c.Size)))
	}
	return nil, nil, err
}

func openGenesis(raw, note []byte, t trust.Trust) (*events.Entry, *verify.Judge, error) {
	genesis, err := events.Parse(raw)
	if err != nil {
		return nil, nil, events.Faultf(events.CodeEncoding, 0, "%v", err)
	}
	judge, err := verify.NewJudge(genesis, t)
	if err == nil {
		_, err = judge.Log().Open(note)
	}
	return genesis, judge, err
}

// checkPinned refuses a checkpoint that none of a policy's logs has signed, before
// its size is used to name a file.
func checkPinned(note []byte, policy *trust.Policy) error {
	keys := policy.Logs()
	for _, key := range keys {
		log, err := trust.NewLog(key)
		if err != nil {
			return fmt.Errorf("the policy's log: %w", err)
		}
		if _, err := log.Open(note); err == nil {
			return nil
		}
	}
	if len(keys) == 0 {
		return nil
	}
	return events.Faultf(events.CodeCheckpoint, events.NoEntry, "the checkpoint is not signed by any log that the policy lists")
}

// Fatal reports whether an error of a run needs a person, and not just time.
func Fatal(err error) bool {
	return events.AsFault(err) != nil || errors.Is(err, verify.ErrUpgraded) || errors.Is(err, ErrOtherLog)
}
