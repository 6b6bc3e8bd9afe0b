package verify

import (
	"errors"
	"fmt"

	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
)

// ErrUpgraded ends an audit that has reached an upgrade entry.
var ErrUpgraded = errors.New("this rollbook reads version 1 alone, so install a newer one")

// Hooks let a caller follow an audit. Each may be nil. They are called in the
// log's order from one goroutine, and an error from one ends the call to Feed.
type Hooks struct {
	// Entry is given each entry once it is checked, and its game as it is after
	// that entry. The game is nil for an entry of the log itself.
	Entry func(e *events.Entry, g *Game) error
	// Regrade is told when a witness entry raises the grade of a finished game,
	// just before Entry is given that entry.
	Regrade func(game int64, from, to Grade) error
	// Earlier is for a caller that stores all seals itself, and so spares the
	// auditor that memory. Given the seals of a batch, it says for each what it
	// shares with the seals before that batch.
	Earlier func(seals []*events.Entry) ([]Clash, error)
}

// An Auditor checks a log's entries in order, from entry 0. That they are the
// entries of a signed tree is for its caller to check, first.
// It is not safe for concurrent use, but itself uses all cores.
type Auditor struct {
	judge *Judge
	hooks Hooks

	newest   *events.Entry // its Stamp and Hash; nil before entry 0
	open     map[int64]*Game
	seals    sealSet
	unproven unproven
	counts   Counts
	replay   *replay // while it resumes
}

// NewAuditor returns an auditor of the judge's log.
func NewAuditor(j *Judge, hooks Hooks) *Auditor {
	return &Auditor{judge: j, hooks: hooks, open: map[int64]*Game{}, seals: newSealSet(), unproven: unproven{Hopeful: map[int64]hopeful{}}}
}

// Size returns the number of entries that have been checked.
func (a *Auditor) Size() int64 {
	if a.newest == nil {
		return 0
	}
	return a.newest.I + 1
}

// Counts returns the counts so far.
func (a *Auditor) Counts() Counts { return a.counts }

// Feed checks the log's next entries, best some thousands at a time, and keeps
// none of them. Hashes are those of a tree that holds them, and must be safe for
// concurrent use. A fault of the log is returned as an [*events.Fault], and the
// auditor stays before that entry. A failed game is no error.
func (a *Auditor) Feed(entries []*events.Entry, hashes tlog.HashReader) error {
	if a.replay != nil {
		return errors.New("the auditor has not been shown all entries of its open games")
	}
	slow := pickSlow(entries)
	clashes, err := a.askEarlier(slow.seals)
	if err != nil {
		return err
	}
	b := batch{a.judge.runAhead(slow, a.open), a.judge.openWitnessed(slow.witnesses, hashes), clashes}
	for _, e := range entries {
		if fault := e.Follows(a.newest); fault != nil {
			return fault
		}
		g, rises, err := a.step(e, &b)
		if err != nil {
			return err
		}
		if a.newest == nil {
			a.newest = new(events.Entry)
		}
		a.newest.Stamp, a.newest.Hash = e.Stamp, e.Hash
		if err := a.tell(e, g, rises); err != nil {
			return err
		}
	}
	return nil
}

// A batch is what was worked out ahead for one call of Feed. Each seal and each
// witness entry takes the first item of its list.
type batch struct {
	checks    *checks
	witnessed []witnessed
	clashes   []Clash // nil if the auditor keeps all seals
}

func (a *Auditor) askEarlier(seals []*events.Entry) ([]Clash, error) {
	if a.hooks.Earlier == nil {
		return nil, nil
	}
	clear(a.seals.digests) // it need only cover this batch
	if len(seals) == 0 {
		return nil, nil
	}
	clashes, err := a.hooks.Earlier(seals)
	if err == nil && len(clashes) != len(seals) {
		err = fmt.Errorf("the hook Earlier gave %d answers for %d seals", len(clashes), len(seals))
	}
	return clashes, err
}

// step changes nothing if it returns an error.
func (a *Auditor) step(e *events.Entry, b *batch) (*Game, []rise, error) {
	switch e.Kind {
	case events.KindGenesis:
		if e.I != 0 {
			return nil, nil, events.Faultf(events.CodeGenesis, e.I, "only entry 0 is a genesis")
		}
		return nil, nil, nil
	case events.KindUpgrade:
		return nil, nil, fmt.Errorf("from entry %d on the log follows version %d of the protocol; %w", e.I, e.Version, ErrUpgraded)
	case events.KindWitness:
		w := b.witnessed[0]
		if b.witnessed = b.witnessed[1:]; w.err != nil {
			return nil, nil, w.err
		}
		return nil, a.regrade(w), nil
	case events.KindSeal:
		clash := a.seals.add(e.Seal)
		if b.clashes != nil {
			clash = Clash{clash.Duplicate || b.clashes[0].Duplicate, clash.Reuse || b.clashes[0].Reuse}
			b.clashes = b.clashes[1:]
		}
		g := a.begin(e, clash.fault(e))
		*a.counts.verdict(g.Verdict)++
		return g, nil, nil
	default:
		g := a.open[e.Game]
		if g == nil {
			return nil, nil, events.Faultf(events.CodeOrphan, e.I, "this %s is of game %d, which is not sealed or is revealed already", e.Kind, e.Game)
		}
		a.advance(g, e, b.checks)
		return g, nil, nil
	}
}

// begin opens a game, which fails at once if its seal clashes with an earlier one.
func (a *Auditor) begin(seal *events.Entry, clash *events.Fault) *Game {
	g := a.judge.open(seal)
	if clash != nil {
		g.State = nil
		g.fail(seal, clash)
	}
	g.entries = append(make([]int64, 0, 64), seal.I)
	a.open[g.ID] = g
	return g
}

func (a *Auditor) advance(g *Game, e *events.Entry, checks *checks) {
	before := g.Verdict
	g.apply(e, checks)
	g.entries = append(g.entries, e.I)
	if g.Verdict != before {
		*a.counts.verdict(before)--
		*a.counts.verdict(g.Verdict)++
	}
	switch {
	case e.Kind == events.KindAnchor:
		a.counts.Anchors++
	case e.Kind == events.KindReveal:
		delete(a.open, g.ID)
		if g.Verdict == Verified {
			g.Grade = a.grade(g)
			*a.counts.grade(g.Grade)++
		}
	case namesRound(e) && g.Fault == nil && a.judge.canProve():
		a.unproven.add(unprovenDraw{Named: e.I, Round: int32(e.Round)})
	}
}

func (a *Auditor) grade(g *Game) Grade {
	if !a.judge.canProve() {
		return g.grade(neverProven)
	}
	return a.unproven.grade(g)
}

func (a *Auditor) regrade(w witnessed) []rise {
	rises := a.unproven.prove(w.size, w.by, &a.judge.genesis.Beacon)
	for _, r := range rises {
		*a.counts.grade(r.from)--
		*a.counts.grade(r.to)++
	}
	return rises
}

func (a *Auditor) tell(e *events.Entry, g *Game, rises []rise) error {
	for _, r := range rises {
		if a.hooks.Regrade == nil {
			break
		}
		if err := a.hooks.Regrade(r.game, r.from, r.to); err != nil {
			return err
		}
	}
	if a.hooks.Entry == nil {
		return nil
	}
	return a.hooks.Entry(e, g)
}
