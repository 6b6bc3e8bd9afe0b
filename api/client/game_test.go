package client_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/game"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
)

// rollsOnly seals a game of dice in server custody, in which seat 0 starts against the house.
func rollsOnly(match string, scheme events.Scheme) client.Seal {
	return client.Seal{Players: players, Terms: client.Terms{
		Match: match, Number: 1, Scheme: scheme, Custody: events.CustodyServer, Rules: events.RulesDice, First: new(me), House: new(them),
	}}
}

func rollOnce(ctx context.Context, g *client.Game) (*events.Entry, error) {
	if g.State().Awaited[me] {
		if _, err := g.Contribute(ctx, me, value); err != nil {
			return nil, err
		}
	}
	return g.Roll(ctx)
}

func TestARestartOfTheGameServerLosesNoSeed(t *testing.T) {
	overBoth(t, func(t *testing.T, ledger *stacktest.Stack, v via) {
		ctx := t.Context()
		for _, scheme := range events.Schemes {
			seal := rollsOnly(string(scheme), scheme)
			first := testenv.Must(dial(t, ledger, v).Seal(ctx, seal))
			testenv.Must(rollOnce(ctx, first))

			resumed := testenv.Must(dial(t, ledger, v).Resume(ctx, first.ID()))
			if roll := testenv.Must(rollOnce(ctx, resumed)); roll.N != 2 {
				t.Errorf("%s: resumed with roll %d", scheme, roll.N)
			}
			resealed := testenv.Must(dial(t, ledger, v).Seal(ctx, seal))
			testenv.Check(t, resealed.Sync(ctx))
			if roll := testenv.Must(rollOnce(ctx, resealed)); roll.N != 3 || roll.Game != first.ID() {
				t.Errorf("%s: sealed again, it went on with roll %d of game %d", scheme, roll.N, roll.Game)
			}
			testenv.Must(resealed.Resign(ctx, me, 1))

			stranger := testenv.Must(client.Dial(ctx, client.Config{URLs: []string{ledger.URL}, Token: ledger.Token("site"), Secret: client.NewSecret()}))
			if _, err := stranger.Resume(ctx, first.ID()); err == nil {
				t.Errorf("%s: resumed with another secret", scheme)
			}
			stranger.Close()
		}
		if report := audited(t, ledger, audit.Options{}); report.Games.Verified != 3 {
			t.Errorf("%+v", report.Games)
		}
	})
}

func TestPlayAndFeedsOutlastARestartOfTheLedger(t *testing.T) {
	overBoth(t, func(t *testing.T, ledger *stacktest.Stack, v via) {
		c := dial(t, ledger, v)
		site := testenv.Must(sim.NewSite(c, ledger.Clock.True))
		const games = 6
		var seen atomic.Int64
		var all errgroup.Group
		all.Go(func() error {
			reveals := 0
			for e, err := range c.Follow(t.Context(), 0) {
				if err != nil || e.I != seen.Add(1)-1 {
					return fmt.Errorf("in place of entry %d the feed has %v, %w", seen.Load(), e, err)
				}
				if e.Kind == events.KindReveal {
					if reveals++; reveals == games {
						break
					}
				}
			}
			return nil
		})
		for k := range games {
			m := sim.Mix("m", 1, k)
			m.Rolls = 15
			all.Go(func() error { _, err := site.Play(t.Context(), m); return err })
		}
		testenv.Eventually(t, "play has begun", func() bool { return seen.Load() > 30 })
		ledger.Restart()
		testenv.Check(t, all.Wait())
		if report := audited(t, ledger, audit.Options{}); report.Games.Verified != games || report.Size != seen.Load() {
			t.Errorf("%+v in %d entries, of which the feed had %d", report.Games, report.Size, seen.Load())
		}
	})
}

func TestFollowGameFromAnyPlace(t *testing.T) {
	c := dial(t, startLedger(t), overHTTP)
	g := testenv.Must(c.Seal(t.Context(), rollsOnly("m", events.SchemeLive)))
	testenv.Must(rollOnce(t.Context(), g))
	reveal := testenv.Must(g.Resign(t.Context(), me, 1))
	for after := range reveal.I + 3 {
		n := 0
		for _, err := range c.FollowGame(t.Context(), g.ID(), after) {
			testenv.Check(t, err)
			n++
		}
		if want := testenv.Must(g.Await(t.Context(), after)); n != len(want) {
			t.Errorf("past %d: %d entries, want %d", after, n, len(want))
		}
	}
	for _, err := range c.FollowGame(t.Context(), 999, 0) {
		if codeOf(err) != events.CodeUnknownGame {
			t.Errorf("following no game: %v", err)
		}
	}
}

func TestGamesThatWaitForARoundShareOneRequestAndHoldUpNoOther(t *testing.T) {
	ctx, ledger := t.Context(), stacktest.Start(t, stacktest.Options{Speed: 4})
	c := dial(t, ledger, overHTTP)
	var mu sync.Mutex
	rounds, waits := map[int64]int64{}, 0 // by game
	c.Intercept(func(ctx context.Context, request string, try client.Try) ([]byte, error) {
		mu.Lock()
		waits += strings.Count(request, "wait=")
		commands, _, _ := events.DecodeCommands([]byte(request))
		for _, command := range commands {
			if command.Kind == events.KindRoll && ledger.Chain.Time(rounds[command.Game]) > ledger.Clock.True().UnixMilli() {
				t.Errorf("game %d: its roll was sent before its round was out", command.Game)
			}
		}
		mu.Unlock()
		return try(ctx)
	})
	distinct := map[int64]bool{}
	var all errgroup.Group
	for k := range 50 {
		all.Go(func() error {
			g := testenv.Must(c.Seal(ctx, rollsOnly(fmt.Sprint("m", k), events.SchemeSealed)))
			named := testenv.Must(g.Contribute(ctx, me, value))
			mu.Lock()
			rounds[g.ID()], distinct[named.Round] = named.Round, true
			mu.Unlock()
			if k%2 == 0 { // one of these may be the scout
				impatient, cancel := context.WithCancel(ctx)
				go cancel()
				_, _ = g.Roll(impatient)
			}
			_, err := g.Roll(ctx)
			return err
		})
	}
	testenv.Check(t, all.Wait())
	if waits > 25+len(distinct) {
		t.Errorf("%d requests waited for %d rounds", waits, len(distinct))
	}
}

func TestNoSeedLeavesBeforeItsTime(t *testing.T) {
	ctx, c := t.Context(), dial(t, startLedger(t), overHTTP)
	g := testenv.Must(c.Seal(ctx, rollsOnly("m", events.SchemeLive)))
	c.Intercept(func(ctx context.Context, request string, try client.Try) ([]byte, error) {
		if strings.Contains(request, "seed") {
			t.Errorf("sent %s", request)
		}
		return try(ctx)
	})
	for _, early := range []struct {
		call func() (*events.Entry, error)
		want events.Code
	}{
		{func() (*events.Entry, error) { return g.Roll(ctx) }, events.CodeOrder},
		{func() (*events.Entry, error) { return g.Finish(ctx) }, events.CodeInvalid},
		{func() (*events.Entry, error) { return g.Resign(ctx, me, 0) }, events.CodeOrder},
		{func() (*events.Entry, error) { return g.Reveal(ctx, game.Result{End: "draw"}) }, events.CodeInvalid},
		{func() (*events.Entry, error) {
			return g.Relay(ctx, me, events.Command{Kind: events.KindRoll, Game: g.ID(), N: 5})
		}, events.CodeOrder},
	} {
		if _, err := early.call(); codeOf(err) != early.want {
			t.Errorf("%v, want %s", err, early.want)
		}
	}
}

func TestAnUnansweredRollIsNotRolledTwiceNorLeftOutOfTheReveal(t *testing.T) {
	ctx, c := t.Context(), dial(t, startLedger(t), overHTTP)
	var giveUp atomic.Pointer[context.CancelFunc]
	c.Intercept(func(ctx context.Context, _ string, try client.Try) ([]byte, error) {
		answer, err := try(ctx)
		if cancel := giveUp.Swap(nil); cancel != nil {
			(*cancel)()
			return nil, client.ErrDropped
		}
		return answer, err
	})
	g := testenv.Must(c.Seal(ctx, rollsOnly("m", events.SchemeLive)))
	unanswered := func() {
		testenv.Must(g.Contribute(ctx, me, value))
		impatient, cancel := context.WithCancel(ctx)
		giveUp.Store(&cancel)
		if _, err := g.Roll(impatient); !errors.Is(err, context.Canceled) {
			t.Fatal(err)
		}
	}
	unanswered()
	if roll := testenv.Must(g.Roll(ctx)); roll.N != 1 {
		t.Errorf("the same call again gave roll %d", roll.N)
	}
	unanswered()
	testenv.Must(g.Resign(ctx, me, 1))
	if n := g.State().N; n != 3 {
		t.Errorf("the game ended before roll %d", n)
	}
}

func TestRelayTakesOnlyASeatsOwnSteps(t *testing.T) {
	ctx, c := t.Context(), dial(t, startLedger(t), overHTTP)
	g := testenv.Must(c.Seal(ctx, client.Seal{Players: players, Terms: client.Terms{Match: "m", Number: 1, Scheme: events.SchemeLive, First: new(me)}}))
	own := events.Command{Kind: events.KindContribution, Game: g.ID(), N: 1, Seat: new(me), Value: value}
	otherGame, byServer := own, own
	otherGame.Game, byServer.By = g.ID()+1, events.ByServer
	for _, c := range []struct {
		seat    events.Seat
		command events.Command
	}{
		{them, own}, {me, otherGame}, {me, byServer},
		{them, events.Command{Kind: events.KindRoll, Game: g.ID(), N: 1}},
		{me, events.Command{Kind: events.KindReveal, Game: g.ID(), End: events.EndAbort}},
	} {
		if _, err := g.Relay(ctx, c.seat, c.command); codeOf(err) != events.CodeForbidden {
			t.Errorf("seat %d sent %+v: %v", c.seat, c.command, err)
		}
	}

	roll := events.Command{Kind: events.KindRoll, Game: g.ID(), N: 1}
	contributed, rolled := testenv.Must(g.Relay(ctx, me, own)), testenv.Must(g.Relay(ctx, me, roll))
	s := g.State()
	play := s.Board.Plays(me, s.Dice)[0]
	if _, err := g.Relay(ctx, them, events.Command{Kind: events.KindMove, Game: g.ID(), N: 1, Play: &events.Move{Pairs: play}}); codeOf(err) != events.CodeOrder {
		t.Errorf("the other seat's move: %v", err)
	}
	testenv.Must(g.MoveText(ctx, s.Board.Format(me, play)))
	if testenv.Must(g.Relay(ctx, me, own)).I != contributed.I || testenv.Must(g.Relay(ctx, me, roll)).I != rolled.I || len(g.Entries(0)) != 4 {
		t.Errorf("commands that came again made new entries: %d in all", len(g.Entries(0)))
	}
}

func TestRelayChecksTheSeatOfARollThatItHasToCatchUpWith(t *testing.T) {
	ctx, c := t.Context(), dial(t, startLedger(t), overHTTP)
	g := testenv.Must(c.Seal(ctx, client.Seal{Players: players, Terms: client.Terms{Match: "m", Number: 1, First: new(me), House: new(them)}}))
	behind := testenv.Must(c.Resume(ctx, g.ID()))
	testenv.Must(rollOnce(ctx, g))
	s := g.State()
	testenv.Must(g.Move(ctx, s.Board.Plays(me, s.Dice)[0]))

	roll := events.Command{Kind: events.KindRoll, Game: g.ID(), N: 2}
	if _, err := behind.Relay(ctx, me, roll); codeOf(err) != events.CodeForbidden || !behind.State().MayDouble {
		t.Fatalf("seat 0 asked for the roll of seat 1, which may double: %v", err)
	}
	if e := testenv.Must(behind.Relay(ctx, them, roll)); e.Seat != events.Some(them) {
		t.Errorf("seat 1 asked for its roll, and got %s", e.Raw)
	}
}

func TestDeviceCatchesAServerThatShowsOtherDiceThanItLogs(t *testing.T) {
	ctx, ledger := t.Context(), startLedger(t)
	c, seal := dial(t, ledger, overHTTP), rollsOnly("m", events.SchemeSealed)
	g := testenv.Must(c.Seal(ctx, seal))
	victim, bystander := testenv.Must(sit(t.TempDir(), &ledger.Chain, func(*client.Finding) {}, seal.Terms, me, nil)), testenv.Must(c.Seal(ctx, rollsOnly("other", events.SchemeLive)))
	testenv.Check(t, victim.Receive(g.Entries(0)...))
	testenv.Must(g.Relay(ctx, me, testenv.Must(victim.Contribute())))
	shown := *testenv.Must(g.Roll(ctx))
	loadDice(&shown)
	testenv.Must(shown.Spell(nil))
	entries := g.Entries(0)
	testenv.Check(t, victim.Receive(append(entries[:len(entries)-1:len(entries)-1], &shown)...))
	testenv.Must(g.Resign(ctx, me, 1))
	record := testenv.Must(c.Record(ctx, g.ID()))

	damaged := strings.Replace(string(record), `"resign"`, `"timeout"`, 1)
	if _, err := victim.CheckRecord([]byte(damaged), nil); err == nil || victim.Wait() != nil {
		t.Errorf("a damaged copy gives %v, and the alarm %v", err, victim.Wait())
	}
	alarm := func(table *client.Table, record []byte) client.FindingKind {
		_, err := table.CheckRecord(record, nil)
		if f, ok := errors.AsType[*client.Finding](err); ok {
			return f.Kind
		}
		return ""
	}
	if kind := alarm(victim, record); kind != client.AlarmRecord {
		t.Errorf("the true record gives %q", kind)
	}
	another := testenv.Must(sit(t.TempDir(), &ledger.Chain, func(*client.Finding) {}, seal.Terms, me, nil))
	testenv.Check(t, another.Receive(entries[0]))
	if kind := alarm(another, testenv.Must(c.Record(ctx, bystander.ID()))); kind != client.AlarmRecord {
		t.Errorf("another game's record gives %q", kind)
	}
}

func TestSend(t *testing.T) {
	overBoth(t, func(t *testing.T, ledger *stacktest.Stack, v via) {
		c := dial(t, ledger, v)
		seal := events.Command{Kind: events.KindSeal, Match: "m", Number: 1, Players: &players}
		id := testenv.Must(c.Send(t.Context(), []events.Command{seal}))[0].Entry.I
		roll := events.Command{Kind: events.KindRoll, Game: id, N: 1}
		for _, want := range [][]events.Code{{events.CodeOrder}, {events.CodeOrder, events.CodeSkipped}} {
			for i, answer := range testenv.Must(c.Send(t.Context(), []events.Command{roll, roll}[:len(want)])) {
				if answer.Error == nil || answer.Error.Code != want[i] {
					t.Errorf("command %d of %d: %+v, want %s", i+1, len(want), answer, want[i])
				}
			}
		}
	})
}

func TestPseudonymIsTheOneInTheLog(t *testing.T) {
	overBoth(t, func(t *testing.T, ledger *stacktest.Stack, v via) {
		c := dial(t, ledger, v)
		logged := testenv.Must(c.Seal(t.Context(), rollsOnly("m", events.SchemeLive))).Entries(0)[0].Seal.Players[1]
		if got := testenv.Must(c.Pseudonym(t.Context(), "m", "bob")); got != logged || got == "bob" {
			t.Errorf("%q, but the log has %q", got, logged)
		}
	})
}

func TestMistakesAreNamed(t *testing.T) {
	ledger := startLedger(t)
	token := ledger.Token("site")
	for want, config := range map[string]client.Config{
		"set URLs":             {},
		"expected one like":    {URLs: []string{"localhost:8080"}},
		"use one or the other": {URLs: []string{ledger.URL, ledger.NATSURL}},
		"found no ledger":      {URLs: []string{ledger.URL + "/games"}},
		"a token looks like":   {URLs: []string{ledger.URL}, Token: "hunter2"},
		"unauthorized: ":       {URLs: []string{ledger.URL}, Token: token + "x", Secret: secret},
		"refused the cred":     {URLs: []string{ledger.NATSURL}, Token: token + "x"},
		"all zeros":            {URLs: []string{ledger.URL}, Token: token, Secret: new(client.Secret)},
		"needs a Secret":       {URLs: []string{ledger.URL}, Token: token + "\r\n"},
	} {
		c, err := client.Dial(t.Context(), config)
		if err == nil {
			_, err = c.Seal(t.Context(), rollsOnly("m", events.SchemeLive))
			c.Close()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%v, want %q", err, want)
		}
	}
}

func TestASecretIsNeverPrinted(t *testing.T) {
	s := client.NewSecret()
	var log strings.Builder
	slog.New(slog.NewJSONHandler(&log, nil)).Info("", "secret", s)
	if text := fmt.Sprintf("%v %x %d %+v", s, s, *s, client.Config{Secret: s}) + log.String(); strings.Count(text, "(secret)") != 5 {
		t.Error(text)
	}
	if again := testenv.Must(client.ParseSecret(strings.ToUpper(s.Hex()) + "\r\n")); *again != *s {
		t.Error("its hex is read as another secret")
	}
}
