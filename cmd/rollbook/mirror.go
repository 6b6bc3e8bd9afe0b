package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/api"
	"github.com/rollbook/rollbook/api/pages"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/mirror"
)

func init() { commands = append(commands, newMirror) }

type mirrorFlags struct {
	mirror.Config
	follow, json bool
	listen       string
	every        time.Duration
}

func newMirror() *cobra.Command {
	var f mirrorFlags
	c := &cobra.Command{
		Use:   "mirror URL DIR",
		Short: "Keep a checked copy of a log, and serve it",
		Long: `Copy a log into DIR, and audit each new stretch before the copy shows it.
DIR is a complete log for any static web server. A run that was killed goes on
where it stopped. With --listen it serves the log, and its games' pages and records,
also while the source is away.

The exit status is 0 if the copy is up to date or the source is behind it, even with
failed games; 1 at a fork, another fault of the log or a wrong file; and 2 if the
source cannot be read. At a fork the copy is kept, with the evidence in DIR/forks.`,
		Example: `  rollbook mirror https://dice.example copy
  rollbook mirror https://dice.example copy --policy dice.policy --follow --listen :8080`,
		Args: cobra.ExactArgs(2),
	}
	trusted := addTrustFlags(c)
	c.Flags().BoolVar(&f.follow, "follow", false, "keep up with the log as it grows")
	c.Flags().DurationVar(&f.every, "every", 2*time.Second, "with --follow, the pause between two looks at the checkpoint")
	c.Flags().StringVar(&f.listen, "listen", "", "serve the copy at this `ADDR`, until stopped")
	c.Flags().BoolVar(&f.json, "json", false, "print a JSON object for each look that has news")
	c.RunE = func(c *cobra.Command, args []string) (err error) {
		switch f.Dir = args[1]; {
		case isURL(f.Dir):
			return withUsage(c, errors.New("the copy goes into a folder, which comes after the URL"))
		case f.every <= 0:
			return errors.New("--every: expected a pause such as 2s or 5m")
		case c.Flags().Changed("every") && !f.follow:
			return errors.New("--every is for a mirror that follows; add --follow")
		}
		if f.Trust, err = trusted.load(); err != nil {
			return err
		}
		if f.Source, err = openLog(args[0]); err != nil {
			return err
		}
		f.PolicyFile = trusted.policy
		return f.run(c.Context())
	}
	return c
}

// A mirrorRun is one run of the command.
type mirrorRun struct {
	*mirrorFlags
	mirror *mirror.Mirror
	bar    *progress
	server *api.Server // nil without --listen
	site   *api.API    // nil until the copy has a checkpoint
	said   string      // the newest news, which is not said twice
	fail   context.CancelCauseFunc
}

func (f *mirrorFlags) run(ctx context.Context) (err error) {
	r := &mirrorRun{mirrorFlags: f, bar: newProgress("mirroring")}
	defer r.bar.close()
	f.Log, f.Progress, f.Finding = slog.New(slog.NewTextHandler(os.Stderr, nil)), r.bar.update, r.tellFinding
	running, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	r.fail = fail
	defer func() { err = errors.Join(err, r.close()) }()
	if f.listen != "" {
		if r.server, err = api.Listen(f.listen, nil, f.Log); err != nil {
			return err
		}
		go func() { fail(<-r.server.Failed()) }()
	}
	if r.mirror, err = mirror.Open(running, f.Config); err != nil {
		return err
	}
	err = r.work(running)
	switch {
	case ctx.Err() != nil && (f.follow || r.site != nil):
		return nil // that is how a service ends
	case running.Err() != nil && ctx.Err() == nil:
		return context.Cause(running)
	}
	return err
}

func (r *mirrorRun) work(ctx context.Context) error {
	r.serve()
	if r.follow {
		return r.mirror.Follow(ctx, r.every, r.tell)
	}
	status, err := r.mirror.Sync(ctx)
	if err != nil && (r.site == nil || audit.Fatal(err) || ctx.Err() != nil) {
		return err
	}
	if r.tell(status, err); r.site != nil {
		<-ctx.Done()
	}
	return nil
}

// serve starts to serve the copy, once there is one.
func (r *mirrorRun) serve() {
	archive := r.mirror.Archive()
	if r.server == nil || r.site != nil || archive.Checkpoint().Size == 0 {
		return
	}
	site, err := api.New(api.Config{
		Archive: archive, Trust: r.Trust, Log: r.Log,
		Pages: pages.New(pages.Config{Archive: archive, Trust: r.Trust, Log: r.Log}),
	})
	if err != nil {
		r.fail(err)
		return
	}
	r.site = site
	r.server.Start(site)
	fmt.Fprintf(os.Stderr, "Serving the copy at %s\n", r.server.URL())
}

func (r *mirrorRun) tell(status mirror.Status, err error) {
	r.bar.close()
	news := status.Standing()
	switch {
	case err != nil:
		if news = err.Error(); news != r.said {
			r.Log.Warn("the copy stays as it is", "error", err)
		}
	case news != r.said:
		if err := printOutcome(r.json, status, status.Explain()); err != nil {
			r.fail(err)
		}
	}
	r.said = news
	r.serve()
}

func (r *mirrorRun) tellFinding(f audit.Finding) {
	r.bar.close()
	fmt.Fprintf(os.Stderr, "game %d of server %s has failed: fault %s: %s\n", f.Game, f.Server, f.Fault, f.Detail)
}

func (r *mirrorRun) close() error {
	if r.site != nil {
		r.site.Stop()
	}
	if r.server != nil {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Second)
		defer cancel()
		r.server.Close(ctx)
	}
	if r.mirror == nil {
		return nil
	}
	return r.mirror.Close()
}
