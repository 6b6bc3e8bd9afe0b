package verify

import (
	"fmt"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/internal/prose"
)

// Explain says in plain words what [Check] found, what that proves and what it does not.
func (r Result) Explain() string {
	var p prose.Page
	if r.Game == nil {
		r.explainCopy(&p)
		return p.String()
	}
	r.explainVerdict(&p)
	s := r.Game.Seal
	p.Paragraph("Game %d of match %s on the server %s: %s (seat 0) against %s (seat 1), in the scheme %s.",
		s.Number, s.Match, s.Server, s.Players[0], s.Players[1], s.Scheme)
	p.Paragraph("Checked:")
	r.explainSignature(&p)
	if r.Verdict != Failed {
		r.explainSteps(&p)
	}
	switch r.Verdict {
	case Failed:
		p.Paragraph("The holder of that key signed the entry at fault, so this is no error of your copy. " +
			"Keep the record: anyone can check it, with no network.")
	case Verified:
		r.explainGrade(&p)
		r.explainLimits(&p)
	}
	return p.String()
}

func (r Result) explainCopy(p *prose.Page) {
	p.Paragraph("failed: this file is not a sound record (fault: %s)", r.Fault.Code)
	p.Paragraph("What is wrong: %v.", r.Fault)
	p.Paragraph("Anyone can edit a copy, so this blames nobody and says nothing about the dice. " +
		"Check that the policy is this log's, and get the record again from the ledger, or from a mirror with `rollbook record`. " +
		"If that one fails too, `rollbook audit` shows whether the log is at fault.")
}

func (r Result) explainVerdict(p *prose.Page) {
	g := r.Game
	switch r.Verdict {
	case Failed:
		p.Paragraph("failed: game %d breaks a rule at entry %d (fault: %s)", g.ID, r.Fault.Entry, r.Fault.Code)
		g.explainEnd(p)
		p.Paragraph("In %s.", r.Fault.Detail)
		if r.Fault.Cause != "" {
			p.Paragraph("Likely cause: %s.", r.Fault.Cause)
		}
	case Withheld:
		p.Paragraph("withheld: game %d fell silent, and its seed was not shown", g.ID)
		p.Paragraph("Whoever holds the seed may have seen a roll that they did not like. A newer record shows whether the seed came late.")
	case Open:
		p.Paragraph("open: game %d has no reveal yet, and waits for %s", g.ID, g.State.Awaits())
		p.Paragraph("The record shows the game as of its checkpoint. Get it again once the game is over.")
	case Unproven:
		p.Paragraph("unproven: game %d breaks no rule, but rests on what you do not trust", g.ID)
		g.explainEnd(p)
		if r.Steps.Anchors > 0 && !r.Trusted {
			p.Item("%s", UntrustedChain(r.Chain.Hash))
		}
		if !r.Quorum {
			p.Item("%s", NoQuorum)
		}
	default:
		p.Paragraph("verified: game %d, precedence %s", g.ID, r.Grade)
		g.explainEnd(p)
	}
}

// NoQuorum explains a checkpoint that lacks its quorum.
const NoQuorum = "The checkpoint lacks the cosignatures that your policy asks for, so others may have been shown another log. A newer one may have them."

// UntrustedChain explains anchors in a chain that is not trusted.
func UntrustedChain(hash events.Hash) string {
	return fmt.Sprintf("The anchors are not from drand's quicknet, and whoever runs their chain may know its rounds in advance. If you trust it, add --chain %v", hash)
}

// Vouching says who vouches for a log's key.
func Vouching(key string, pinned bool) string {
	if pinned {
		return fmt.Sprintf("Your policy lists that key: %s", key)
	}
	return fmt.Sprintf("Nobody vouched for that key, so anyone could have made this log. Name the log in a --policy, or compare the key with the one that its operator publishes: %s", key)
}

func (g *Game) explainEnd(p *prose.Page) {
	switch {
	case g.End == "":
	case g.Fault != nil:
		p.Item("Its end is %s.", g.End)
	default:
		result, _ := g.State.Result()
		p.Item("Its end is %v.", result)
	}
	if g.Late {
		p.Item("Its seed came late, after a lapse.")
	}
}

func (r Result) explainSignature(p *prose.Page) {
	p.Item("The record is a true copy of %s, in a log of %d that its key signed.", prose.Count(r.Steps.Entries, "entry"), r.Size)
	p.Item("%s", Vouching(r.Key, r.Pinned))
	if r.witnesses && r.Quorum {
		p.Item("The witnesses that your policy asks for cosigned that log.")
	}
}

func (r Result) explainSteps(p *prose.Page) {
	g, steps := r.Game, r.Steps
	switch rolls := prose.Count(steps.Rolls, "roll"); {
	case steps.Rolls == 0:
		p.Item("The game has no roll.")
	case g.End == "" && !g.State.PerRoll():
		p.Item("%s came in turn. The dice cannot be checked until the seed is shown.", rolls)
	default:
		p.Item("%s came in turn, each exactly as its seed and values give it, and each seed opens the commitment that was logged before those values.", rolls)
	}
	if steps.Anchors > 0 {
		chain := "the chain " + r.Chain.Hash.String()
		if r.Chain == beacon.Quicknet() {
			chain = "drand's quicknet"
		}
		p.Item("%s from %s: each is the true beacon of a round that was named before its time, by the ledger's clock.", prose.Count(steps.Anchors, "anchor"), chain)
	}
	if steps.Values > 0 {
		p.Item("%s: %d signed with a seat's key, %d made by the server.", prose.Count(steps.Values, "value"), steps.Signed, steps.ByServer)
	}
	if g.Seal.Rules == events.RulesBackgammon {
		p.Item("The rules of backgammon hold for %s and %s.", prose.Count(steps.Moves, "move"), prose.Count(steps.CubeActions, "cube action"))
	}
}

func (r Result) explainGrade(p *prose.Page) {
	if r.Steps.Rolls == 0 {
		return
	}
	p.Paragraph("This proves:")
	switch r.Grade {
	case Proven:
		p.Item("Nobody could choose the dice. Your witnesses saw each seed's commitment and all values before the drand round that is mixed with them existed.")
	case Signed:
		p.Item("The server could not choose the dice, if the keys in the seal are the players' own. " +
			"Each value was signed after the commitment and all earlier play were fixed, or was witnessed before its round.")
	default:
		p.Item("The dice are the ones that the logged seeds and values give. Nobody could choose them, if the steps came in the order in which they were logged.")
	}
}

func (r Result) explainLimits(p *prose.Page) {
	p.Paragraph("It does not prove:")
	switch s := r.Game.Seal; {
	case r.Steps.Rolls == 0:
	case r.Grade == Signed:
		p.Item("Whose keys those are: only the players know. The seed's holder and a player together could still choose a roll that has no anchor.")
	case r.Grade == Asserted && s.Scheme != events.SchemeLive && (!r.Pinned || !r.witnesses):
		p.Item("That order, which is the ledger's word. A --policy with this log and its witnesses may prove it.")
	case r.Grade == Asserted:
		p.Item("That order, which is the ledger's word: some draw is neither signed nor witnessed before its round.")
	}
	if r.Game.Seal.Scheme == events.SchemeSealed {
		p.Item("That the rolls were secret: the %s held the seed, and knew them all once the anchor was out.", r.Game.Seal.Custody)
	}
	if r.Game.Seal.Rules == events.RulesDice {
		p.Item("The moves or the result: this game logs its rolls alone.")
	}
	if end := r.Game.End; end == events.EndAbort || end == events.EndExpired || end == events.EndTimeout {
		p.Item("Why the game ended early. The seed's holder sees a roll first, and can stop a game rather than show it.")
	}
	p.Item("That this is the game that you played: only your own transcript shows that, with --mat.")
	p.Item("That the log has no second line of entries for this game: `rollbook audit` shows that.")
}
