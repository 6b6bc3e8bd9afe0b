package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/load"
)

func init() { commands = append(commands, newBench) }

const benchInFlight = 1024

type benchFlags struct {
	token    string
	duration time.Duration
	rate     float64
	games    int
	asJSON   bool
}

type benchRow struct {
	Load      string  `json:"load"`
	Entries   int64   `json:"entries"`
	PerSecond float64 `json:"per_second"`
	P50       float64 `json:"p50_ms"`
	P99       float64 `json:"p99_ms"`
}

func newBench() *cobra.Command {
	var f benchFlags
	c := &cobra.Command{
		Use:   "bench URL --token TOKEN",
		Short: "Load a running ledger, and report its rate and latency",
		Long: `Load a running ledger, over http:// or nats://, and report its rate and latency.

The games are real, carry the tag "bench", and stay in that log for good: a run adds
about a million entries. Try it on a ledger made for the purpose, with a token of its own.`,
		Example: `  rollbook bench http://127.0.0.1:8080 --token "$(rollbook token add bench --data ./trial)"`,
		Args:    cobra.ExactArgs(1),
		RunE:    func(c *cobra.Command, args []string) error { return f.run(c.Context(), args[0]) },
	}
	c.Flags().StringVar(&f.token, "token", "", "a game server's `TOKEN` (default $ROLLBOOK_TOKEN)")
	c.Flags().DurationVar(&f.duration, "duration", 2*time.Second, "how long each load of rolls runs")
	c.Flags().Float64Var(&f.rate, "rate", 1000, "the requests a second that the last load offers")
	c.Flags().IntVar(&f.games, "games", benchInFlight, "how many whole games of backgammon to play")
	c.Flags().BoolVar(&f.asJSON, "json", false, "print one JSON object")
	return c
}

func (f *benchFlags) run(ctx context.Context, url string) error {
	config := client.Config{URLs: []string{url}, Token: cmp.Or(f.token, os.Getenv("ROLLBOOK_TOKEN")), Secret: client.NewSecret()}
	switch {
	case config.Token == "":
		return errors.New("--token is needed; make one with `rollbook token add bench --data DIR`")
	case f.duration <= 0 || f.rate <= 0 || f.games < 1:
		return errors.New("--duration, --rate and --games must be above 0")
	}
	c, err := client.Dial(ctx, config)
	if err != nil {
		return err
	}
	defer c.Close()
	rows, err := f.measure(ctx, c, config.Secret)
	if err != nil {
		return err
	}
	return printOutcome(f.asJSON, struct {
		Loads []benchRow `json:"loads"`
	}{rows}, benchTable(rows))
}

func (f *benchFlags) measure(ctx context.Context, c *client.Client, secret *client.Secret) (rows []benchRow, err error) {
	fmt.Fprintf(os.Stderr, "sealing %d games in %s, and waiting for their anchors\n", benchInFlight, c.Genesis().Genesis.Origin)
	games, err := load.Open(ctx, c.Send, benchInFlight)
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, games.Close(context.WithoutCancel(ctx), c.Send)) }()

	rolls := func(l load.Load) func() (load.Figure, error) {
		l.For = f.duration
		return func() (load.Figure, error) { return games.Roll(ctx, c.Send, l) }
	}
	for _, step := range []struct {
		name string
		run  func() (load.Figure, error)
	}{
		{"rolls, 1 in flight", rolls(load.Load{Callers: 1})},
		{"rolls, 64 in flight", rolls(load.Load{Callers: 64})},
		{"rolls, 1,024 in flight in 4 arrays", rolls(load.Load{Callers: 4, Array: benchInFlight / 4})},
		{"whole games with moves", func() (load.Figure, error) {
			whole, err := load.Script(ctx, c, secret, f.games)
			if err != nil {
				return load.Figure{}, err
			}
			return whole.Play(ctx, benchInFlight)
		}},
		{fmt.Sprintf("rolls, %g a second offered", f.rate), rolls(load.Load{Callers: 64, Rate: f.rate})},
	} {
		fmt.Fprintln(os.Stderr, "measuring", step.name)
		figure, err := step.run()
		if err != nil {
			return nil, fmt.Errorf("%s: %w", step.name, err)
		}
		ms := func(percent int) float64 { return float64(figure.Percentile(percent).Microseconds()) / 1000 }
		rows = append(rows, benchRow{step.name, figure.Entries, figure.Rate(), ms(50), ms(99)})
	}
	return rows, nil
}

func benchTable(rows []benchRow) string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 3, ' ', 0)
	fmt.Fprintln(table, "load\tentries\ta second\tlatency p50\tp99")
	for _, r := range rows {
		fmt.Fprintf(table, "%s\t%d\t%.0f\t%.2f ms\t%.2f ms\n", r.Load, r.Entries, r.PerSecond, r.P50, r.P99)
	}
	_ = table.Flush() // a Builder does not fail
	return text.String()
}
