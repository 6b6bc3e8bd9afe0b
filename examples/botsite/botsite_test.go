package main

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/stack/stacktest"
)

func TestAWholeGame(t *testing.T) {
	ledger := stacktest.Start(t, stacktest.Options{})
	c, err := client.Dial(t.Context(), client.Config{URLs: []string{ledger.URL}, Token: ledger.Token("botsite")})
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()
	restarting := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { newSite(c).ServeHTTP(w, r) })

	for name, handler := range map[string]http.Handler{"one site": newSite(c), "a restart before each request": restarting} {
		t.Run(name, func(t *testing.T) {
			site := httptest.NewServer(handler)
			defer site.Close()
			var out strings.Builder
			// After a few answers that make no sense, the player takes each suggestion.
			if err := play(t.Context(), site.URL, ledger.URL, strings.NewReader("what\n1/24\n"), &out); err != nil {
				t.Fatal(err, "\n", out.String())
			}
			game := regexp.MustCompile(`verified, signed: \S+(/games/\d+)\n$`).FindStringSubmatch(out.String())
			if game == nil || strings.Contains(out.String(), "notice/") {
				t.Fatal(out.String())
			}

			stranger := httptest.NewRecorder()
			handler.ServeHTTP(stranger, httptest.NewRequest(http.MethodPost, game[1], strings.NewReader("{}")))
			if stranger.Code != http.StatusForbidden {
				t.Errorf("a stranger got %d: %s", stranger.Code, stranger.Body)
			}
		})
	}
}
