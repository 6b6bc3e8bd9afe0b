package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/mirror"
)

func init() { commands = append(commands, newFork) }

func newFork() *cobra.Command {
	var policyFile string
	c := &cobra.Command{
		Use:   "fork DIR",
		Short: "Check a mirror's evidence of a fork, offline",
		Long: `Check the evidence that a mirror saved when a log's key signed two trees that
conflict. It needs no network and no copy of the log.

The exit status is 1 if the fork is proven, and 2 if the evidence does not hold.`,
		Example: "  rollbook fork copy/forks/4120-4377-5c1e09ab --policy dice.policy",
		Args:    cobra.ExactArgs(1),
	}
	c.Flags().StringVar(&policyFile, "policy", "", "the key must be that of a log in this tlog-policy `FILE`")
	c.RunE = func(c *cobra.Command, args []string) error {
		policy, err := loadPolicy(policyFile)
		if err != nil {
			return err
		}
		e, err := mirror.LoadEvidence(args[0])
		if err != nil {
			return err
		}
		if err := e.Check(); err != nil {
			return fmt.Errorf("%s proves no fork: %w; get the folder again from the mirror that saved it", args[0], err)
		}
		if len(policy.Logs()) > 0 && !policy.Pins(e.Key) {
			return fmt.Errorf("%s is about the key %s, which is that of no log in the policy", args[0], e.Key)
		}
		fmt.Fprintf(c.OutOrStdout(), "forked: one key signed trees of %d and of %d entries that no one log can have\n%s\n",
			e.Held.Size, e.Seen.Size, verify.Vouching(e.Key, policy.Pins(e.Key)))
		return exitFault
	}
	return c
}
