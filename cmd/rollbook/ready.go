package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/spf13/cobra"
)

func init() { commands = append(commands, newReady) }

func newReady() *cobra.Command {
	return &cobra.Command{
		Use:   "ready URL",
		Short: "Ask a ledger, mirror or witness whether it is ready",
		Long: `Print what /readyz says at a server's URL. The exit status is 0 if it is ready, and
1 if it is not or does not answer. It is the health check for an image with no shell.`,
		Example: "  rollbook ready http://127.0.0.1:8080",
		Args:    cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error {
			ctx, cancel := context.WithTimeout(c.Context(), 5*time.Second)
			defer cancel()
			url := strings.TrimSuffix(strings.TrimRight(args[0], "/"), "/readyz") + "/readyz"
			request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
			if err != nil || !isURL(url) {
				return withUsage(c, fmt.Errorf("%.100q is no http:// or https:// URL", args[0]))
			}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				c.PrintErrln(c.CommandPath()+":", err)
				return exitFault
			}
			defer response.Body.Close()
			answer, err := io.ReadAll(io.LimitReader(response.Body, 4<<10))
			fmt.Fprintln(c.OutOrStdout(), strings.TrimSpace(string(answer)))
			if err != nil || response.StatusCode != http.StatusOK {
				return exitFault
			}
			return nil
		},
	}
}
