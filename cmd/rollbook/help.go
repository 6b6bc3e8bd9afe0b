package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

func init() { commands = append(commands, newVersion) }

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:     "version",
		Short:   "Print the version",
		Example: "  rollbook version",
		Args:    cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(c.OutOrStdout(), "rollbook", buildVersion())
			return err
		},
	}
}

var helpGroups = []struct {
	title    string
	commands []string
}{
	{"Try it:", []string{"demo"}},
	{"Check games:", []string{"verify", "record", "audit", "stats", "fork"}},
	{"Work with anyone's log:", []string{"mirror", "witness", "project", "export"}},
	{"Run a ledger:", []string{"init", "token", "serve", "restore", "ready", "bench", "beacon"}},
}

// addHelp lists root's commands by what they are for, and adds cobra's own two.
func addHelp(root *cobra.Command) {
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, group := range helpGroups {
		root.AddGroup(&cobra.Group{ID: group.title, Title: group.title})
		for _, c := range root.Commands() {
			if slices.Contains(group.commands, c.Name()) {
				c.GroupID = group.title
			}
		}
	}
	for _, c := range root.Commands() {
		switch c.Name() {
		case "completion":
			c.Example = "  source <(rollbook completion bash)"
		case "help":
			c.Example = "  rollbook help token add"
			c.PreRunE = func(_ *cobra.Command, args []string) error {
				if topic, rest, _ := root.Find(args); len(rest) > 0 && topic.HasSubCommands() {
					return noSubcommand(topic, rest)
				}
				return nil
			}
		}
	}
}

// flagChoices holds the values that a flag can have, in every command that has it.
var flagChoices = map[string][]string{
	"format":     {"ndjson", "csv", "parquet", "mat"},
	"table":      {"entries", "rolls", "games"},
	"pseudonyms": {"stable", "match", "none"},
	"log-format": {"text", "json"},
	"log-level":  {"debug", "info", "warn", "error"},
}

// addCompletion has a shell offer files only where c's help asks for one.
func addCompletion(c *cobra.Command) {
	if len(operands(c)) == 0 && c.ValidArgsFunction == nil {
		c.ValidArgsFunction = cobra.NoFileCompletions
	}
	c.Flags().VisitAll(func(f *pflag.Flag) {
		offer := cobra.FixedCompletions(flagChoices[f.Name], cobra.ShellCompDirectiveNoFileComp)
		switch value, _ := pflag.UnquoteUsage(f); value {
		case "FILE":
			return
		case "DIR":
			offer = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		}
		_ = c.RegisterFlagCompletionFunc(f.Name, offer) // fails for a flag that has its own
	})
}
