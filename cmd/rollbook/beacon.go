package main

import (
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/ledger/devbeacon"
)

func init() { commands = append(commands, newBeacon) }

func newBeacon() *cobra.Command {
	var (
		dir, address string
		period       time.Duration
	)
	c := &cobra.Command{
		Use:   "beacon --data DIR",
		Short: "Run a development beacon that speaks drand's HTTP API",
		Long: `Run a drand chain of one member, for development with no network. Its signatures
are real and it never serves a round early, but whoever runs it knows every round
in advance. So verifiers call its games unproven, unless --chain names it.

It prints the flags that make rollbook init anchor a log in it.`,
		Example: "  rollbook beacon --data beacon --listen 127.0.0.1:7381",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			if !c.Flags().Changed("period") {
				period = 0
			} else if period == 0 {
				return fmt.Errorf("--period is a whole number of seconds from 1s to 1h, not %v", period)
			}
			listener, url, err := listen(c.Context(), address)
			if err != nil {
				return err
			}
			b, err := devbeacon.Open(dir, period, time.Now)
			if err != nil {
				return err
			}
			c.PrintErrln("This beacon is for development only. To anchor a log in it, give rollbook init:")
			fmt.Fprintf(c.OutOrStdout(), "--drand %s --chain %v\n", url, b.Chain().Hash)
			return serveHTTP(c.Context(), listener, b.Handler())
		},
	}
	c.Flags().StringVar(&dir, "data", "", "keep the chain's key in this `DIR`")
	c.Flags().StringVar(&address, "listen", "127.0.0.1:7381", "serve on this `ADDR`")
	c.Flags().DurationVar(&period, "period", time.Second, "the time between a new chain's rounds")
	cobra.CheckErr(c.MarkFlagRequired("data"))
	return c
}
