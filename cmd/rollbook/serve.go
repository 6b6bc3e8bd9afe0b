package main

import (
	"errors"
	"fmt"
	"log/slog"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/rollbook/rollbook/api"
	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/broker"
)

func init() { commands = append(commands, newServe) }

type serveFlags struct {
	stack.Options
	policy, cert, key   string
	logFormat, logLevel string
}

func newServe() *cobra.Command {
	c := &cobra.Command{
		Use:   "serve --data DIR",
		Short: "Run the ledger",
		Long: `Run the ledger: take game servers' commands, and publish the log, its feeds and its pages.

NATS is embedded, with no port unless --nats-listen asks for one, and Postgres is a
private one, unless URLs are given. Every flag can also be set in the environment as
ROLLBOOK_<FLAG>, such as ROLLBOOK_NATS_PASSWORD; that is the place for passwords.

Once it takes commands it prints "listening on URL". The log goes to standard error.`,
		Example: `  rollbook serve --data ./data
  rollbook serve --data ./data --listen :443 --tls-cert cert.pem --tls-key key.pem --policy policy
  rollbook serve --data ./data --nats nats://n1,nats://n2,nats://n3 --replicas 3 \
      --nats-creds ledger.creds --nats-games-creds front.creds --postgres postgres://db/rollbook`,
		Args: cobra.NoArgs,
	}
	var f serveFlags
	data := addDataFlag(c)
	f.add(c.Flags())
	c.RunE = func(c *cobra.Command, _ []string) (err error) {
		if err := readEnvironment(c.Flags()); err != nil {
			return err
		}
		f.Data = *data
		if err := f.load(c); err != nil {
			return err
		}
		s, err := stack.Start(c.Context(), f.Options)
		if err != nil {
			return err
		}
		f.Log.Info("serving", "origin", s.Dir.Genesis.Origin, "size", s.Ledger.Archive().Size(), "url", s.URL, "version", buildVersion())
		if s.NATSURL != "" {
			fmt.Fprintln(c.OutOrStdout(), "NATS for game servers at", s.NATSURL)
		}
		fmt.Fprintln(c.OutOrStdout(), "listening on", s.URL)
		err = s.Wait(c.Context())
		f.Log.Info("stopping")
		return errors.Join(err, s.Close())
	}
	return c
}

func (f *serveFlags) add(flags *pflag.FlagSet) {
	flags.SortFlags = false
	flags.StringVar(&f.Listen, "listen", stack.DefaultListen, "the `ADDR` of the HTTP port")
	flags.StringVar(&f.cert, "tls-cert", "", "serve HTTP and --nats-listen over TLS, with the certificate chain in this PEM `FILE`")
	flags.StringVar(&f.key, "tls-key", "", "the PEM `FILE` of that certificate's key")
	flags.StringVar(&f.policy, "policy", "", "have checkpoints cosigned by the witnesses in this tlog-policy `FILE`, and publish it")
	flags.StringSliceVar(&f.Drand, "drand", nil, "fetch beacons from this relay's `URL`, in place of those from init (repeatable)")
	flags.DurationVar(&f.Lead, "lead", ledger.DefaultLead, "how far ahead a named drand round is at least")
	flags.StringVar(&f.Postgres, "postgres", "", "the `URL` of the database for search and statistics, or off (default a private one)")
	flags.IntVar(&f.Limits.OpenGames, "open-games", ledger.DefaultLimits.OpenGames, "how many games one game server may have open")
	flags.StringVar(&f.logFormat, "log-format", "text", "text or json")
	flags.StringVar(&f.logLevel, "log-level", "info", "debug, info, warn or error")
	flags.StringVar(&f.NATSListen, "nats-listen", "", "let game servers reach the embedded NATS at this `ADDR`")
	addNATSFlags(flags, &f.NATS, &f.Replicas)
	flags.StringVar(&f.GamesNATS.URL, "nats-games", "", "the `URL` for the game servers' account (default the servers of --nats)")
	addLoginFlags(flags, "nats-games", "the game servers' account", &f.GamesNATS)
}

// addNATSFlags adds the flags that reach the stream on an outside NATS.
func addNATSFlags(flags *pflag.FlagSet, l *broker.Login, replicas *int) {
	flags.StringVar(&l.URL, "nats", "", "keep the stream on the outside NATS at this `URL`, or several with commas")
	flags.IntVar(replicas, "replicas", 0, "how many copies of a new stream that NATS keeps (default 3 on a cluster, else 1)")
	flags.StringVar(&l.CA, "nats-ca", "", "trust the authorities in this PEM `FILE` for that NATS")
	addLoginFlags(flags, "nats", "the stream's account", l)
}

func addLoginFlags(flags *pflag.FlagSet, prefix, account string, l *broker.Login) {
	flags.StringVar(&l.Creds, prefix+"-creds", "", "a credentials `FILE` for "+account)
	flags.StringVar(&l.NKey, prefix+"-nkey", "", "a `FILE` with an nkey's seed for "+account)
	flags.StringVar(&l.User, prefix+"-user", "", "a `USER` of "+account)
	flags.StringVar(&l.Password, prefix+"-password", "", "that user's `PASSWORD`")
	flags.StringVar(&l.Cert, prefix+"-cert", "", "a client certificate's PEM `FILE` for "+account)
	flags.StringVar(&l.Key, prefix+"-key", "", "the PEM `FILE` of that certificate's key")
}

// load checks the flags, and reads the files that they name.
func (f *serveFlags) load(c *cobra.Command) (err error) {
	var level slog.Level
	switch {
	case level.UnmarshalText([]byte(f.logLevel)) != nil:
		return fmt.Errorf("--log-level: expected debug, info, warn or error, not %.20q", f.logLevel)
	case f.Lead <= 0:
		return fmt.Errorf("--lead: expected a time above 0, such as %v", ledger.DefaultLead)
	case f.Replicas < 0 || f.Replicas > 5:
		return errors.New("--replicas: expected 1 to 5")
	case f.Limits.OpenGames < 1:
		return errors.New("--open-games: expected 1 or more")
	case (f.cert == "") != (f.key == ""):
		return errors.New("--tls-cert and --tls-key go together")
	}
	switch options := (&slog.HandlerOptions{Level: level}); f.logFormat {
	case "text":
		f.Log = slog.New(slog.NewTextHandler(c.ErrOrStderr(), options))
	case "json":
		f.Log = slog.New(slog.NewJSONHandler(c.ErrOrStderr(), options))
	default:
		return fmt.Errorf("--log-format: expected text or json, not %.20q", f.logFormat)
	}
	if f.cert != "" {
		if f.TLS, err = api.LoadTLS(f.cert, f.key, f.Log); err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w; give a certificate chain and its key, in PEM", err)
		}
	}
	f.Policy, err = loadPolicy(f.policy)
	return err
}
