package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

// trustFlags are --policy and --chain, by which a user says whom they believe.
type trustFlags struct {
	command *cobra.Command
	policy  string
	chains  []string
}

func addTrustFlags(c *cobra.Command) *trustFlags {
	f := &trustFlags{command: c}
	c.Flags().StringVar(&f.policy, "policy", "", "trust the logs and witnesses in this tlog-policy `FILE`")
	c.Flags().StringSliceVar(&f.chains, "chain", nil, "trust the drand chain with this `HASH`, besides quicknet (repeatable)")
	return f
}

func (f *trustFlags) load() (trust.Trust, error) {
	// An unset shell variable must not quietly turn the policy off.
	if f.policy == "" && f.command.Flags().Changed("policy") {
		return trust.Trust{}, errors.New("--policy is empty; give the path of a policy file, or leave the flag out")
	}
	policy, err := loadPolicy(f.policy)
	if err != nil {
		return trust.Trust{}, err
	}
	chains := make([]events.Hash, len(f.chains))
	for i, text := range f.chains {
		if err := chains[i].UnmarshalText([]byte(strings.ToLower(strings.TrimSpace(text)))); err != nil {
			return trust.Trust{}, fmt.Errorf("--chain %.70q: expected a drand chain's hash, 64 hex digits, as in its /info", text)
		}
	}
	return trust.Trust{Policy: policy, Chains: chains}, nil
}

// loadPolicy reads the file that --policy names. No path gives no policy.
func loadPolicy(path string) (*trust.Policy, error) {
	if path == "" {
		return nil, nil
	}
	if isURL(path) {
		return nil, fmt.Errorf("--policy takes a file, so that no server decides whom you trust: save %s, read it, and give its path", path)
	}
	text, err := readFile(path, trust.MaxPolicySize)
	if err != nil {
		return nil, fmt.Errorf("--policy: %w; give the path of a policy file, such as a copy of a log's log/policy", err)
	}
	policy, err := trust.ParsePolicy(text)
	if err != nil {
		return nil, fmt.Errorf("--policy %s: %w", path, err)
	}
	return policy, nil
}

func isURL(place string) bool {
	return strings.HasPrefix(place, "http://") || strings.HasPrefix(place, "https://")
}

// readFile reads at most one byte more than limit, which is enough for a parser
// to refuse a file that is too long.
func readFile(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit+1))
}
