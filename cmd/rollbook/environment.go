package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// addDataFlag gives c the required flag --data, which ROLLBOOK_DATA can stand for.
func addDataFlag(c *cobra.Command) *string {
	path := c.Flags().String("data", "", "the ledger's data folder, `DIR` (or $ROLLBOOK_DATA)")
	c.PreRunE = func(*cobra.Command, []string) error {
		if *path = cmp.Or(*path, os.Getenv("ROLLBOOK_DATA")); *path == "" {
			return withUsage(c, errors.New("--data is missing"))
		}
		return nil
	}
	return path
}

// readEnvironment sets each flag that was not given from ROLLBOOK_<FLAG>, if that is not empty.
func readEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(f *pflag.Flag) {
		name := "ROLLBOOK_" + strings.ToUpper(strings.ReplaceAll(f.Name, "-", "_"))
		value := os.Getenv(name)
		if err != nil || f.Changed || value == "" || f.Name == "help" || f.Name == "version" {
			return
		}
		if cause := flags.Set(f.Name, value); cause != nil {
			err = fmt.Errorf("%s: %w", name, cause)
		}
	})
	return err
}
