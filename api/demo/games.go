package demo

import (
	"context"
	"errors"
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

// schemes take turns in this order, the quickest first.
var schemes = []events.Scheme{events.SchemeLive, events.SchemeSealed, events.SchemeCorrespondence}

// playAndVerify plays the games, shows the verdict on the first of each scheme,
// and audits the log.
func (d *demo) playAndVerify(ctx context.Context) error {
	// Played alone, so that the first verdict does not wait for a crowd.
	if err := d.play(ctx, 0); err != nil {
		return err
	}
	all, playing := errgroup.WithContext(ctx)
	all.SetLimit(atOnce)
	for k := 1; k < max(d.Games, len(schemes)) && playing.Err() == nil; k++ {
		all.Go(func() error { return d.play(playing, k) })
		if k%1000 == 0 {
			d.print("  %d of %d games have begun\n", k, d.Games)
		}
	}
	if err := errors.Join(all.Wait(), ctx.Err()); err != nil {
		return err
	}
	return d.audit(ctx)
}

// play plays the demo's match k.
func (d *demo) play(ctx context.Context, k int) error {
	m, shown := d.site.next(schemes[k%len(schemes)]), k < len(schemes)
	m.Signed = m.Signed || shown
	switch {
	case m.Scheme == events.SchemeCorrespondence: // each roll takes a round, so a whole game takes minutes
		m.Strategies = [2]sim.Strategy{newHasty(m.Seed), newHasty(m.Seed + 1)}
	case k == len(schemes): // for the page of a match
		m.Length = 5
	}
	games, err := d.site.Play(ctx, m)
	if err != nil || !shown {
		return err
	}
	return d.showVerdict(ctx, games[0])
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
