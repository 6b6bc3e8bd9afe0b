// Command rollbook runs, mirrors, witnesses and checks a public log of provably
// fair backgammon dice. It holds flags and wiring only.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"strings"
	"syscall"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/events"
)

// An exitStatus ends a command that has said all that it has to say.
type exitStatus int

// The exit statuses other than 0, as in section 7 of docs/protocol.md.
const (
	exitFault     exitStatus = 1
	exitUnusable  exitStatus = 2
	exitUndecided exitStatus = 3
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

// commands holds the constructor of each subcommand. Each file adds its own.
var commands []func() *cobra.Command

// version is set by scripts/release.
var version string

func main() {
	tuneCollector()
	os.Exit(run())
}

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	command, err := newRoot().ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	if status, ok := errors.AsType[exitStatus](err); ok {
		return int(status)
	}
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		fmt.Fprintf(os.Stderr, "%s: interrupted\n", command.CommandPath())
		return 128 + int(syscall.SIGINT)
	}
	fmt.Fprintf(os.Stderr, "%s: %s\n", command.CommandPath(), oneLine(err.Error()))
	if events.AsFault(err) != nil {
		return int(exitFault)
	}
	return int(exitUnusable)
}

// oneLine keeps a message on one line, and whatever it quotes from commanding the terminal.
func oneLine(message string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return unicode.ReplacementChar
	}, strings.ReplaceAll(message, "\n", "; "))
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "rollbook",
		Short: "A match ledger for provably fair backgammon dice",
		Example: `  rollbook demo
  rollbook verify game-41.json`,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetVersionTemplate("rollbook {{.Version}}\n")
	for _, newCommand := range commands {
		root.AddCommand(newCommand())
	}
	addHelp(root)
	finish(root)
	return root
}

// finish gives c and its subcommands what every command has.
func finish(c *cobra.Command) {
	c.Version = buildVersion()
	explainMistakes(c)
	addCompletion(c)
	for _, sub := range c.Commands() {
		finish(sub)
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	if version == "" {
		return "(devel)"
	}
	return version
}
