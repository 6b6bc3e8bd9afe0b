package main

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// explainMistakes makes each mistake in calling c one line, with the cause and the next step.
func explainMistakes(c *cobra.Command) {
	c.SetFlagErrorFunc(explainFlag)
	if c.HasSubCommands() {
		c.Args = cobra.ArbitraryArgs
		c.RunE = func(c *cobra.Command, args []string) error {
			if len(args) == 0 && !c.HasParent() {
				return c.Help()
			}
			return noSubcommand(c, args)
		}
	} else if check := c.Args; check != nil {
		c.Args = func(c *cobra.Command, args []string) error {
			if check(c, args) != nil {
				return withUsage(c, miscounted(c, args))
			}
			return withUsage(c, missingFlag(c))
		}
	}
}

func withUsage(c *cobra.Command, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w; usage: %s (--help has an example)", err, c.UseLine())
}

// operands returns the names of c's arguments, which its usage line has before any flag.
func operands(c *cobra.Command) []string {
	words := strings.Fields(c.Use)[1:]
	if flag := slices.IndexFunc(words, func(w string) bool { return w[0] == '-' || w[0] == '[' }); flag >= 0 {
		return words[:flag]
	}
	return words
}

func miscounted(c *cobra.Command, args []string) error {
	names := operands(c)
	if len(args) < len(names) {
		return fmt.Errorf("%s is missing", strings.TrimSuffix(names[len(args)], "..."))
	}
	return fmt.Errorf("the argument %.70q is one too many", args[len(args)-1])
}

// missingFlag takes an empty flag for a missing one, as from an unset shell variable.
func missingFlag(c *cobra.Command) (err error) {
	c.Flags().VisitAll(func(f *pflag.Flag) {
		_, required := f.Annotations[cobra.BashCompOneRequiredFlag]
		if err == nil && required && (!f.Changed || f.Value.String() == "") {
			err = fmt.Errorf("--%s is missing", f.Name)
		}
	})
	return err
}

func noSubcommand(c *cobra.Command, args []string) error {
	var names []string
	for _, sub := range c.Commands() {
		names = append(names, sub.Name())
	}
	next := fmt.Sprintf("give one of: %s (--help has an example)", strings.Join(names, ", "))
	if len(args) == 0 {
		return fmt.Errorf("a command is missing; %s", next)
	}
	if !c.HasParent() {
		next = "rollbook --help lists the commands"
	}
	c.SuggestionsMinimumDistance = 2
	if near := c.SuggestionsFor(args[0]); len(near) > 0 {
		next = fmt.Sprintf("did you mean %s %s?", c.CommandPath(), strings.Join(near, " or "))
	}
	return fmt.Errorf("unknown command %.70q; %s", args[0], next)
}

var valueNames = map[string]string{
	"bool":     "true or false",
	"duration": "a time with its unit, such as 2s or 5m",
	"float64":  "a number",
	"int":      "a whole number",
}

func explainFlag(c *cobra.Command, err error) error {
	// These flags were meant for a subcommand, so the mistake is in naming that.
	if before := c.Flags().Args(); c.HasSubCommands() && (len(before) > 0 || c.HasParent()) {
		return noSubcommand(c, before)
	}
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		f := invalid.GetFlag()
		err = fmt.Errorf("--%s %.70q: expected %s", f.Name, invalid.GetValue(), cmp.Or(valueNames[f.Value.Type()], "another value"))
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		if name, _, _ := strings.Cut(unknown.GetSpecifiedShortnames(), "="); c.Flags().Lookup(name) != nil {
			err = fmt.Errorf("-%s needs two dashes: --%[1]s", name)
		}
	}
	return withUsage(c, err)
}
