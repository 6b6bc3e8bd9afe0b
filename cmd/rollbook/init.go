package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/relay"
)

func init() { commands = append(commands, newInit) }

func newInit() *cobra.Command {
	c := &cobra.Command{
		Use:   "init --data DIR --origin NAME [--drand URL --chain HASH]",
		Short: "Make the keys and settings of a new log",
		Long: `Make the keys and settings of a new log. Nothing that exists is overwritten.

The log anchors in drand quicknet, whose relays are built in, unless --chain names
another chain; its parameters are then fetched from --drand and checked against that
hash. Neither the origin nor the chain can be changed later.

Back up keys.json and settings.json. Another machine of a cluster needs a copy of
those two files in its own data folder, and no init.`,
		Example: `  rollbook init --data ./data --origin dice.example.org/2027
  rollbook init --data ./data --origin test --drand http://127.0.0.1:8081 --chain HASH`,
		Args: cobra.NoArgs,
	}
	data := addDataFlag(c)
	origin := c.Flags().String("origin", "", "the log's public `NAME`, such as its URL without the scheme")
	relays := c.Flags().StringSlice("drand", nil, "the `URL` of a drand relay (repeatable)")
	hash := c.Flags().String("chain", "", "the `HASH` of the drand chain to anchor in (default quicknet)")
	c.RunE = func(c *cobra.Command, _ []string) error {
		if *origin == "" {
			return withUsage(c, errors.New("--origin is missing"))
		}
		if err := datadir.CheckNew(*data, *origin); err != nil {
			return err
		}
		chain, urls, err := chooseChain(c.Context(), *hash, *relays)
		if err != nil {
			return err
		}
		dir, err := datadir.Init(*data, *origin, chain, urls)
		if err != nil {
			return err
		}
		fmt.Fprintf(c.OutOrStdout(), `Made the log %[2]s in %[1]s, anchored in the drand chain %[3]s.
Its public key, for witnesses and policies:
  %[4]s
Back up %[5]s and %[6]s: without them the log cannot go on.
Next:
  rollbook token add NAME --data %[1]s
  rollbook serve --data %[1]s
`, dir, *origin, chain.ID, dir.Genesis.Key, dir.Path("keys.json"), dir.Path("settings.json"))
		return nil
	}
	return c
}

// chooseChain needs no network for quicknet.
func chooseChain(ctx context.Context, hashText string, urls []string) (chain events.Chain, relays []string, err error) {
	chain = beacon.Quicknet()
	hash := chain.Hash
	if hashText != "" && hash.UnmarshalText([]byte(strings.ToLower(strings.TrimSpace(hashText)))) != nil {
		return chain, nil, fmt.Errorf("--chain %.70q: expected a drand chain's hash, 64 hex digits, as in its /info", hashText)
	}
	switch {
	case len(urls) == 0 && hash == chain.Hash:
		return chain, slices.Clone(relay.QuicknetRelays), nil
	case len(urls) == 0:
		return chain, nil, errors.New("--chain needs --drand URL, a relay of that chain")
	case hashText == "":
		// Taking quicknet for granted would fix, for good, a chain that this relay may not serve.
		return chain, nil, fmt.Errorf("--drand needs --chain HASH, as the relay's /info shows it; quicknet's is %v", hash)
	}
	if _, err := relay.New(chain, urls); err != nil {
		return chain, nil, fmt.Errorf("--drand: %w", err)
	}
	if hash == chain.Hash {
		return chain, urls, nil
	}
	for _, url := range urls {
		if chain, err = relay.FetchChain(ctx, url, hash); err == nil {
			break
		}
	}
	return chain, urls, err
}
