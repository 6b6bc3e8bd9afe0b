package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/ledger/relay"
	"github.com/rollbook/rollbook/ledger/witness"
)

func init() { commands = append(commands, newWitness) }

type witnessFlags struct {
	witness.Config
	address, url, chain, list string
	relays                    []string
}

func newWitness() *cobra.Command {
	var f witnessFlags
	c := &cobra.Command{
		Use:   "witness --data DIR --log VKEY",
		Short: "Cosign someone else's log",
		Long: `Cosign a log's checkpoints for as long as the log only grows, by C2SP tlog-witness.
A checkpoint that does not fit is refused, and kept in DIR/evidence.

It prints its line for a policy: send that to the log's operator. VKEY is the
"key" in the log's /v1/genesis. With --drand it does not sign while its clock is
behind drand's newest round.`,
		Example: `  rollbook witness --data witness --log dice.example/log+1c9a52e7+AXr…
  rollbook witness --data witness --log "$VKEY" --url https://witness.example --drand https://api.drand.sh`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return f.run(c) },
	}
	flags := c.Flags()
	flags.StringVar(&f.Dir, "data", "", "keep the key and the newest checkpoints in this `DIR`")
	flags.StringArrayVar(&f.Logs, "log", nil, "cosign the log with this `VKEY` (repeatable)")
	flags.StringVar(&f.list, "logs", "", "cosign the logs whose keys are in this `FILE`, one a line")
	flags.StringVar(&f.address, "listen", "127.0.0.1:7380", "serve on this `ADDR`")
	flags.StringVar(&f.url, "url", "", "the `URL` at which logs reach this witness, for its policy line")
	flags.StringVar(&f.Name, "name", "", "the `NAME` of a new witness's key, such as witness.example/w1")
	flags.StringArrayVar(&f.relays, "drand", nil, "check the clock against the drand relay at this `URL` (repeatable)")
	flags.StringVar(&f.chain, "chain", "", "the `HASH` of the chain that --drand serves, if it is not quicknet")
	cobra.CheckErr(c.MarkFlagRequired("data"))
	return c
}

func (f *witnessFlags) run(c *cobra.Command) (err error) {
	ctx := c.Context()
	if len(f.Logs) == 0 && f.list == "" {
		return withUsage(c, errors.New("--log is missing"))
	}
	if f.url != "" && (!isURL(f.url) || len(strings.Fields(f.url)) > 1) {
		return fmt.Errorf("--url %q: expected a URL that starts with http:// or https://", f.url)
	}
	for i, vkey := range f.Logs {
		f.Logs[i] = strings.TrimSpace(vkey)
	}
	if err := f.readList(); err != nil {
		return err
	}
	if err := f.connectDrand(ctx); err != nil {
		return err
	}
	listener, url, err := listen(ctx, f.address)
	if err != nil {
		return err
	}
	f.Log = slog.New(slog.NewTextHandler(c.ErrOrStderr(), nil))
	server, err := witness.Open(ctx, f.Config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, server.Close()) }()
	c.PrintErrf("Cosigning at %s. This witness's line for a policy:\n", url)
	fmt.Fprintln(c.OutOrStdout(), server.PolicyLine(cmp.Or(f.url, url)))
	return serveHTTP(ctx, listener, server.Handler())
}

func (f *witnessFlags) readList() error {
	if f.list == "" {
		return nil
	}
	text, err := os.ReadFile(f.list)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return fmt.Errorf("--logs: %w; give a file with a log's key on each line", err)
	}
	f.Logs = append(f.Logs, strings.Fields(string(text))...)
	return nil
}

func (f *witnessFlags) connectDrand(ctx context.Context) (err error) {
	if len(f.relays) == 0 && f.chain == "" {
		return nil
	}
	if f.Chain, f.relays, err = chooseChain(ctx, cmp.Or(f.chain, beacon.Quicknet().Hash.String()), f.relays); err != nil {
		return err
	}
	f.Beacons, err = relay.New(f.Chain, f.relays)
	return err
}
