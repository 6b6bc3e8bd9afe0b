package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestAMistakeInACallGetsOneLine(t *testing.T) {
	t.Parallel()
	for call, want := range map[string]string{
		"verfy game.json --json": `rollbook: unknown command "verfy"; did you mean rollbook verify?`,
		"shuffle":                `rollbook: unknown command "shuffle"; rollbook --help lists the commands`,
		"help shuffle":           `rollbook help: unknown command "shuffle"; rollbook --help lists`,
		"--shuffle":              "rollbook: unknown flag: --shuffle; usage: ",
		"token":                  "rollbook token: a command is missing; give one of: add, list, revoke, set",
		"token --data d":         "rollbook token: a command is missing; give one of: add,",
		"token ad site --data d": `rollbook token: unknown command "ad"; did you mean rollbook token add?`,
		"completion tcsh":        `rollbook completion: unknown command "tcsh"; `,
		"token add --data d":     "rollbook token add: NAME is missing; usage: ",
		"record log":             "rollbook record: GAME is missing; usage: rollbook record DIR|URL GAME",
		"stats":                  "rollbook stats: DIR|URL|FILE is missing; usage: ",
		"serve data":             `rollbook serve: the argument "data" is one too many; usage: rollbook serve --data DIR`,
		"beacon":                 "rollbook beacon: --data is missing; usage: ",
		"beacon --data=":         "rollbook beacon: --data is missing; usage: ",
		"demo --games many":      `rollbook demo: --games "many": expected a whole number; usage: `,
		"beacon --period 3":      `rollbook beacon: --period "3": expected a time with its unit`,
		"verify -json game.json": "rollbook verify: -json needs two dashes: --json; usage: ",
	} {
		c := rollbook(t, strings.Fields(call)...)
		var said strings.Builder
		c.Dir, c.Stderr = t.TempDir(), &said
		out, _ := c.Output()
		if status := c.ProcessState.ExitCode(); status != int(exitUnusable) || len(out) > 0 ||
			!strings.HasPrefix(said.String(), want) || strings.Count(said.String(), "\n") != 1 {
			t.Errorf("rollbook %s: status %d, output %q, and the message %q; want %q", call, status, out, &said, want)
		}
	}
}

func TestEveryExampleIsACallThatItsCommandTakes(t *testing.T) {
	var visit func(c *cobra.Command)
	visit = func(c *cobra.Command) {
		if c.Short == "" || !strings.Contains(c.Example, c.CommandPath()) {
			t.Errorf("%s lacks a summary or an example", c.CommandPath())
		}
		for line := range strings.Lines(strings.ReplaceAll(c.Example, "\\\n", "")) {
			if err := parseCall(line); err != nil {
				t.Errorf("%s: %v", strings.TrimSpace(line), err)
			}
		}
		for _, sub := range c.Commands() {
			if c.Name() != "completion" {
				visit(sub)
			}
		}
	}
	visit(newRoot())
}

// parseCall checks the flags and arguments of each call of rollbook in a line of shell.
func parseCall(line string) error {
	for _, call := range strings.Split(line, "rollbook ")[1:] {
		if end := strings.IndexAny(call, "|>)#"); end >= 0 {
			call = call[:end]
		}
		c, args, err := newRoot().Find(strings.Fields(call))
		if err == nil {
			err = c.ParseFlags(args)
		}
		switch {
		case err != nil:
		case c.HasSubCommands():
			err = noSubcommand(c, c.Flags().Args())
		default:
			err = c.ValidateArgs(c.Flags().Args())
		}
		if err != nil {
			return err
		}
	}
	return nil
}
