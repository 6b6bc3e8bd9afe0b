package audit

import (
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/prose"
)

// findingsExplained is the most failed games that people are shown one by one.
const findingsExplained = 20

// Explain says in plain words what the audit found, what that proves and what it does not.
func (r Report) Explain() string {
	var p prose.Page
	r.explainVerdict(&p)
	for _, f := range r.Findings[:min(len(r.Findings), findingsExplained)] {
		p.Item("server %s, %s", f.Server, explainFault(f.FaultJSON))
	}
	if more := len(r.Findings) - findingsExplained; more > 0 {
		p.Item("and %d more, which --json lists", more)
	}
	if r.Checked == 0 {
		return p.String()
	}
	games, grades := r.Games, r.Precedence
	p.Paragraph("In the %s checked:", prose.Count(r.Checked, "entry"))
	p.Item("Games: %d verified, %d failed, %d withheld, %d open.", games.Verified, games.Failed, games.Withheld, games.Open)
	p.Item("Precedence of the verified games: %d proven, %d signed, %d asserted.", grades.Proven, grades.Signed, grades.Asserted)
	p.Item("Each entry is in the tree of a checkpoint that the log's key signed.")
	p.Item("%s", verify.Vouching(r.Key, r.Pinned))
	if r.Fault == "" && games.Verified > 0 {
		r.explainMeaning(&p)
	}
	return p.String()
}

func (r Report) explainVerdict(p *prose.Page) {
	switch {
	case r.Fault != "":
		p.Paragraph("failed: the log, or this copy of it, is not sound, and the audit stopped there")
		p.Item("%s", explainFault(r.FaultJSON))
	case r.Verdict == verify.Failed:
		p.Paragraph("failed: %s broke a rule; `rollbook record` cuts the evidence for each%s", prose.Count(r.Games.Failed, "game"), r.beyondRecords())
	case r.Verdict == verify.Unproven:
		p.Paragraph("unproven: the log breaks no rule, but rests on what you do not trust")
		if r.Anchors > 0 && !r.Trusted {
			p.Item("%s", verify.UntrustedChain(r.Chain))
		}
		if !r.Quorum {
			p.Item("%s", verify.NoQuorum)
		}
	default:
		p.Paragraph("verified: the log is sound, and no game in it breaks a rule")
	}
}

// beyondRecords warns of findings for which a record alone blames nobody, or verifies.
func (r Report) beyondRecords() string {
	for _, f := range r.Findings {
		if f.Fault == events.CodeLink || f.Entry != nil && *f.Entry == f.Game && f.Fault != events.CodeSeal {
			return ", but only the log itself shows a wrong link, or a seal that repeats an earlier one"
		}
	}
	return ""
}

func explainFault(f verify.FaultJSON) string {
	where := ""
	if f.Entry != nil {
		where = fmt.Sprintf(" at entry %d", *f.Entry)
	}
	text := fmt.Sprintf("fault %s%s: %s", f.Fault, where, f.Detail)
	if f.Cause != "" {
		text += " (likely cause: " + f.Cause + ")"
	}
	return text
}

func (r Report) explainMeaning(p *prose.Page) {
	p.Paragraph("This proves, of each verified game:")
	p.Item("Its dice are those that its seeds, values and anchors give, and any moves in it are legal.")
	p.Item("It was sealed once, with a new seed, and has one line of entries.")
	p.Item("If it is proven, witnesses saw every draw fixed before its drand round existed. If it is signed, the keys in its seal vouch for the order of its steps.")
	p.Paragraph("It does not prove:")
	p.Item("The order of an asserted game's steps, which is the ledger's word.")
	p.Item("That no seed's holder told a player the dice, or stopped games that went badly: `rollbook stats` counts those.")
	p.Item("That people played these games, or that other readers see this same log, unless witnesses cosigned it.")
}
