package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/monitor"
	"github.com/rollbook/rollbook/ledger/tiles"
)

func init() { commands = append(commands, newAudit) }

type auditFlags struct {
	json, follow  bool
	state, listen string
	every         time.Duration
}

func newAudit() *cobra.Command {
	var f auditFlags
	c := &cobra.Command{
		Use:   "audit DIR|URL",
		Short: "Check a whole log, and every game in it",
		Long: `Check a whole log: its tree, its signatures, and every roll and move of every game.

The exit status is 0 if it is verified, 1 if the log or a game has failed, 2 if it
cannot be read, and 3 if its chain is not trusted or its checkpoint lacks the quorum.

With --follow it is a monitor. It goes on from where it last stopped, prints a line
of JSON for each finding, and ends only when it is stopped or the log has a fault.`,
		Example: `  rollbook audit https://dice.example --policy dice.policy
  rollbook audit https://dice.example --policy dice.policy --follow --listen 127.0.0.1:9120`,
		Args: cobra.ExactArgs(1),
	}
	trusted := addTrustFlags(c)
	c.Flags().BoolVar(&f.json, "json", false, "print one JSON object")
	c.Flags().BoolVar(&f.follow, "follow", false, "keep checking the log as it grows")
	c.Flags().StringVar(&f.state, "state", "", "with --follow, remember where the audit is in this `FILE` (default: one in your cache folder)")
	c.Flags().StringVar(&f.listen, "listen", "", "with --follow, serve /metrics at this `ADDR`")
	c.Flags().DurationVar(&f.every, "every", time.Second, "with --follow, the pause between two looks at the checkpoint")
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := f.check(c); err != nil {
			return err
		}
		t, err := trusted.load()
		if err != nil {
			return err
		}
		reader, err := openLog(args[0])
		if err != nil {
			return err
		}
		if f.follow {
			return f.monitor(c.Context(), reader, t)
		}
		return f.once(c.Context(), reader, t)
	}
	return c
}

func (f *auditFlags) check(c *cobra.Command) error {
	for _, name := range []string{"state", "listen", "every"} {
		if c.Flags().Changed(name) && !f.follow {
			return fmt.Errorf("--%s is for a monitor; add --follow", name)
		}
	}
	if f.every <= 0 {
		return errors.New("--every: expected a pause such as 1s or 5m")
	}
	return nil
}

func (f *auditFlags) once(ctx context.Context, reader *tiles.Reader, t trust.Trust) error {
	bar := newProgress("auditing")
	report, err := audit.New(reader, audit.Options{Trust: t, Batch: func(done, total int64) error {
		bar.update(done, total)
		return nil
	}}).Run(ctx)
	bar.close()
	if errors.Is(err, verify.ErrUpgraded) && report.Verdict == verify.Failed {
		fmt.Fprintln(os.Stderr, "rollbook audit:", err)
	} else if err != nil && report.Fault == "" {
		return err
	}
	if err := printOutcome(f.json, report, report.Explain()); err != nil {
		return err
	}
	return statusOf(report.Verdict)
}

func (f *auditFlags) monitor(ctx context.Context, reader *tiles.Reader, t trust.Trust) error {
	state, err := f.stateFile(reader)
	if err != nil {
		return fmt.Errorf("%w; give --state a file that can be written", err)
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	jobs, ctx := errgroup.WithContext(ctx)
	log, registry := slog.New(slog.NewTextHandler(os.Stderr, nil)), prometheus.NewRegistry()
	if f.listen != "" {
		listener, url, err := listen(ctx, f.listen)
		if err != nil {
			return err
		}
		mux := http.NewServeMux()
		mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
		log.Info("serving metrics", "url", url+"/metrics")
		jobs.Go(func() error { return serveHTTP(ctx, listener, mux) })
	}
	bar := newProgress("auditing")
	defer bar.close()
	jobs.Go(func() error {
		return monitor.Run(ctx, monitor.Config{
			Reader: reader, Trust: t, State: state, Every: f.every,
			Findings: os.Stdout, Log: log, Metrics: registry, Progress: bar.update,
		})
	})
	return jobs.Wait()
}

// stateFile returns --state, or else a file that is named after the log's place.
func (f *auditFlags) stateFile(reader *tiles.Reader) (string, error) {
	path := f.state
	if path == "" {
		place := reader.String()
		cache, err := os.UserCacheDir()
		if err == nil && !reader.Remote() {
			place, err = filepath.Abs(place)
		}
		if err != nil {
			return "", err
		}
		sum := sha256.Sum256([]byte(place))
		path = filepath.Join(cache, "rollbook", fmt.Sprintf("audit-%x", sum[:8]))
	}
	return path, os.MkdirAll(filepath.Dir(path), 0o700)
}
