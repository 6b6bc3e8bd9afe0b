package demo

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// atOnce is the number of matches in play. Most of them wait for a round.
const atOnce = 512

// playAndVerify plays the games, shows the verdict on the first of each scheme,
// and audits the log.
func (d *demo) playAndVerify(ctx context.Context) error {
	all, playing := errgroup.WithContext(ctx)
	all.SetLimit(atOnce)
	for k := 0; k < max(d.Games, len(events.Schemes)) && playing.Err() == nil; k++ {
		m := d.match(k)
		all.Go(func() error {
			games, err := d.site.Play(playing, m)
			if err != nil || k >= len(events.Schemes) {
				return err
			}
			return d.showVerdict(playing, games[0])
		})
	}
	if err := all.Wait(); err != nil {
		return err
	}
	return d.audit(ctx)
}

// match returns the demo's match k. The first three are one of each scheme.
func (d *demo) match(k int) sim.Match {
	m := d.site.next(events.Schemes[k%len(events.Schemes)])
	m.Signed = m.Signed || k < len(events.Schemes)
	switch {
	case m.Scheme == events.SchemeCorrespondence: // each roll takes a round, so a whole game takes minutes
		m.Strategies = [2]sim.Strategy{newHasty(m.Seed), newHasty(m.Seed + 1)}
	case m.Scheme == events.SchemeLive && k < 2*len(events.Schemes):
		m.Length = 5
	}
	return m
}

// showVerdict has a player's device check a game's record.
func (d *demo) showVerdict(ctx context.Context, g *sim.Game) error {
	record, err := d.site.client.Record(ctx, g.ID)
	if err != nil {
		return err
	}
	table, scheme := g.Tables[0], g.Entries[0].Seal.Scheme
	if table == nil {
		table = g.Tables[1]
	}
	result, err := table.CheckRecord(record, d.ledger.Trust.Policy)
	if err != nil {
		return fmt.Errorf("game %d: %w", g.ID, err)
	}
	if scheme == events.SchemeSealed {
		d.sample = g.ID
	}
	d.print("  %-14s  game %d: %s, %s; %d rolls, %v\n", scheme, g.ID, result.Verdict, result.Grade, result.Steps.Rolls, g.Result)
	return d.save(string(scheme), record)
}

// checkpointPatience is how long the audit waits for a cosigned checkpoint of all games.
const checkpointPatience = time.Minute

// audit checks the published files, as anyone could.
func (d *demo) audit(ctx context.Context) error {
	reader, err := tiles.Open(d.ledger.Dir.Path("log"))
	if err != nil {
		return err
	}
	auditor := audit.New(reader, audit.Options{Trust: d.ledger.Trust})
	size, start := d.ledger.Ledger.Archive().Size(), time.Now()
	report, err := auditor.Run(ctx)
	for ; err == nil && (report.Size < size || !report.Quorum); report, err = auditor.Run(ctx) {
		if time.Since(start) > checkpointPatience+time.Duration(size)*time.Millisecond {
			return fmt.Errorf("the log has no cosigned checkpoint of its %d entries; delete %s, and run the demo again", size, d.data)
		}
		time.Sleep(20 * time.Millisecond)
	}
	if err != nil {
		return err
	}
	games, grades := report.Games, report.Precedence
	d.say("An audit of the whole log, %d entries, says: %s. Of its games, %d are verified (%d proven, %d signed, %d asserted) and %d failed.",
		report.Size, report.Verdict, games.Verified, grades.Proven, grades.Signed, grades.Asserted, games.Failed)
	if report.Verdict == verify.Unproven || games.Verified < int64(d.Games) {
		return fmt.Errorf("the audit says %s, with %d of %d games verified", report.Verdict, games.Verified, d.Games)
	}
	return nil
}
