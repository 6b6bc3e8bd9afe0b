package pages_test

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

// projectedSite serves a log with its read models in a real Postgres.
func projectedSite(t testing.TB, log *logtest.Log) *site {
	db, err := projector.Open(pgtest.URL(t), log.Genesis.Genesis.Key)
	testenv.Check(t, err)
	t.Cleanup(db.Close)
	source, err := tiles.Open(log.Dir)
	testenv.Check(t, err)
	_, err = db.Project(t.Context(), projector.Config{Source: source, Trust: log.Trust})
	testenv.Check(t, err)
	return newSite(t, log, db)
}

// annsGames seats ann in every game. Each match has two games, both sealed at 0–0.
func annsGames(k int, c *events.Command) string {
	c.Match, c.Number = fmt.Sprint("m", k/2), int64(k%2+1)
	c.Players = &[2]string{"ann", fmt.Sprint("guest", k/2)}
	c.Length, c.Score = new(99), new([2]int64)
	return ""
}

var (
	gameLinks = regexp.MustCompile(`<a href="/games/(\d+)`)
	olderLink = regexp.MustCompile(`href="([^"]*cursor=[^"]*)">Older`)
)

func TestSearchAndMatch(t *testing.T) {
	s := projectedSite(t, logtest.Build(t, logtest.Config{Games: 40, Schemes: []events.Scheme{events.SchemeSealed}, Seal: annsGames}))
	found := func(path string) int {
		games := map[string]bool{}
		for path != "" {
			page := s.get(path)
			page.expect(t, http.StatusOK)
			for _, link := range gameLinks.FindAllStringSubmatch(page.body, -1) {
				games[link[1]] = true
			}
			path = ""
			if older := olderLink.FindStringSubmatch(page.body); older != nil {
				path = html.UnescapeString(older[1])
			}
		}
		return len(games)
	}
	for query, want := range map[string]int{"": 40, "ann": 40, "guest3": 2, "m3": 2, "club/m3": 2, "other/m3": 0, "nobody": 0, "\x00\xff": 0} {
		if got := found("/games?q=" + url.QueryEscape(" "+query)); got != want {
			t.Errorf("the search for %q found %d games, not %d", query, got, want)
		}
	}
	if page := s.get(fmt.Sprint("/games?q=", s.Games[5])); page.path != fmt.Sprint("/games/", s.Games[5]) {
		t.Errorf("the search for a game's id led to %s", page.path)
	}
	if verified, failed := found("/games?verdict=verified"), found("/games?verdict=failed"); verified != 40 || failed != 0 {
		t.Errorf("found %d verified games and %d failed", verified, failed)
	}
	s.get("/games?q=ann&by=player&cursor=x").expect(t, http.StatusBadRequest)

	const markup = `"><script>alert(1)</script>`
	for _, path := range []string{"/games?q=", "/stats?player=", "/stats?server="} {
		page := s.get(path + url.QueryEscape(markup))
		page.expect(t, http.StatusOK, "&lt;script&gt;")
		if strings.Contains(page.body, "<script>") {
			t.Errorf("%s takes the reader's text for markup", path)
		}
	}

	s.get("/matches/club/m3").expect(t, http.StatusOK, "A 99-point match on club", "2 games", "checks out", "do not follow from its games", "/v1/matches/club/m3/mat")
	s.get("/matches/club/m3?lang=ru").expect(t, http.StatusOK, "Матч до 99", "2 партии")
	s.get("/matches/club/none").expect(t, http.StatusNotFound, "There is no such match")
}

func TestStatistics(t *testing.T) {
	sealed := []events.Scheme{events.SchemeSealed}
	fair := projectedSite(t, logtest.Build(t, logtest.Config{Games: 40, Schemes: sealed, Seal: annsGames}))
	fair.get("/stats").expect(t, http.StatusOK, "No sign of rigging", "40 games", "about 16.67%", `class="gauge"`, "Server club")
	fair.get("/stats?lang=ru").expect(t, http.StatusOK, "Признаков подкрутки нет", "40 партий", "около 16,67")
	fair.get("/stats?player=guest3").expect(t, http.StatusOK, "Too few rolls to tell", "Opponents of guest3")
	fair.get("/stats?until=2001-01-01").expect(t, http.StatusOK, "Too few rolls to tell", "0 games")
	fair.get("/stats?since=yesterday").expect(t, http.StatusBadRequest)
	fair.get("/stats?by=colour").expect(t, http.StatusBadRequest)

	loaded := projectedSite(t, logtest.Build(t, logtest.Config{Games: 60, Schemes: sealed, Rules: events.RulesDice, Cheat: func(e *events.Entry) {
		if e.Kind == events.KindRoll && e.Seat.Set && e.N%5 == 0 {
			e.Dice = events.Dice{6, 6}
		}
	}}))
	loaded.get("/stats").expect(t, http.StatusOK, "Alarm: chance does not explain this", "too high to be chance", `class="outside"`)
}

func TestDatabaseAway(t *testing.T) {
	db, err := projector.Open("postgres://secret-user@/none?host="+url.QueryEscape(t.TempDir()), "")
	testenv.Check(t, err)
	defer db.Close()
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), db)
	for _, path := range []string{"/stats", "/games", "/matches/club/m"} {
		page := s.get(path)
		page.expect(t, http.StatusServiceUnavailable, "away for now")
		if strings.Contains(page.body, "secret-user") {
			t.Errorf("%s shows the database's address", path)
		}
	}
	s.get("/").expect(t, http.StatusOK)
	s.get("/games/1").expect(t, http.StatusOK)
}
