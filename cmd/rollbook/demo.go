package main

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/api/demo"
	"github.com/rollbook/rollbook/api/stack"
)

func init() { commands = append(commands, newDemo) }

func newDemo() *cobra.Command {
	var config demo.Config
	c := &cobra.Command{
		Use:   "demo",
		Short: "Run everything in one process, with simulated players",
		Long: `Start a ledger with a beacon and a witness of its own, have simulated players play
backgammon in all three schemes, verify their games, and catch a server that
cheats. It needs no network, and prints what to open and run next.

Run again on the same folder, it goes on with the same log.`,
		Example: `  rollbook demo
  rollbook demo --data demo --games 500 --exit`,
		Args: cobra.NoArgs,
		RunE: func(c *cobra.Command, _ []string) error { return runDemo(c, config) },
	}
	flags := c.Flags()
	flags.StringVar(&config.Data, "data", "", "keep the demo's files in this `DIR` (default: rollbook/demo in your cache folder)")
	flags.StringVar(&config.Listen, "listen", "", "serve on this `ADDR` (default: "+stack.DefaultListen+", or any port if that is taken)")
	flags.StringVar(&config.Postgres, "postgres", "", "the `URL` of a database for search and statistics, or off (default: a private one, if Postgres is installed)")
	flags.IntVar(&config.Games, "games", 30, "play and verify at least `N` games")
	flags.BoolVar(&config.Exit, "exit", false, "stop once they are verified")
	return c
}

func runDemo(c *cobra.Command, config demo.Config) error {
	if config.Games < 0 {
		return fmt.Errorf("--games %d: expected 0 or more", config.Games)
	}
	if config.Data == "" {
		cache, err := os.UserCacheDir()
		if err != nil {
			return fmt.Errorf("%w, so there is no cache folder; give --data a folder", err)
		}
		config.Data = filepath.Join(cache, "rollbook", "demo")
	}
	if config.Listen == "" {
		config.Listen = "127.0.0.1:0"
		if usual, _, err := listen(c.Context(), stack.DefaultListen); err == nil {
			config.Listen = stack.DefaultListen
			usual.Close()
		}
	}
	config.Program, config.Out = program(), c.OutOrStdout()
	config.Log = slog.New(slog.NewTextHandler(c.ErrOrStderr(), &slog.HandlerOptions{Level: slog.LevelWarn}))
	return demo.Run(c.Context(), config)
}

// program returns how to run this program again from the same shell.
func program() string {
	if !strings.Contains(os.Args[0], "go-build") {
		return demo.Quote(os.Args[0])
	}
	// Under go run, the binary is gone when it ends.
	if _, err := os.Stat(filepath.Join("cmd", "rollbook", "main.go")); err == nil {
		return "go run ./cmd/rollbook"
	}
	return "go run github.com/rollbook/rollbook/cmd/rollbook"
}
