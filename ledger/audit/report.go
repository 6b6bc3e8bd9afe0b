package audit

import (
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
)

// A Report is the outcome of an audit so far. With go-json-experiment/json it is
// spelled as `rollbook audit --json` prints it.
type Report struct {
	Verdict          verify.Verdict `json:"verdict"`
	verify.FaultJSON                // of the log
	Size             int64          `json:"size"`    // of the checkpoint
	Checked          int64          `json:"checked"` // entries; less than Size if the audit stopped
	Pinned           bool           `json:"pinned"`
	verify.Counts
	Findings []Finding `json:"findings"` // of the newest run alone, in the order in which they showed

	Key     string      `json:"key,omitzero"`
	Chain   events.Hash `json:"chain,omitzero"`
	Trusted bool        `json:"chain_trusted"`
	Quorum  bool        `json:"quorum"` // the checkpoint has the policy's
}

// A Finding is a game's first fault.
type Finding struct {
	Game   int64  `json:"game"`
	Server string `json:"server"`
	verify.FaultJSON
}

func (a *Audit) report(err error) Report {
	fault, t := events.AsFault(err), a.options.Trust
	r := Report{FaultJSON: verify.NewFaultJSON(fault), Size: a.checkpoint.Size, Checked: a.Size(), Findings: append([]Finding{}, a.findings...)}
	if a.auditor != nil {
		r.Counts, r.Key, r.Chain = a.auditor.Counts(), a.genesis.Genesis.Key, a.genesis.Genesis.Beacon.Hash
		r.Pinned, r.Trusted = t.Policy.Pins(r.Key), t.Trusts(r.Chain)
		r.Quorum, _ = t.Policy.Quorum(a.checkpoint)
	}
	switch {
	case fault != nil || r.Games.Failed > 0:
		r.Verdict = verify.Failed
	case r.Checked == 0 || r.Checked < r.Size || r.Anchors > 0 && !r.Trusted || !r.Quorum:
		r.Verdict = verify.Unproven
	default:
		r.Verdict = verify.Verified
	}
	return r
}
