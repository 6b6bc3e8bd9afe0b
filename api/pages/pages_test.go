package pages_test

import (
	"fmt"
	"html"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
)

func TestHomeSaysWhatTheLogIs(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 3, Witnessed: true}), nil)
	home := s.get("/")
	home.body = html.UnescapeString(home.body)
	home.expect(t, http.StatusOK, s.Genesis.Genesis.Key, s.Trust.Policy.Witnesses()[0].Key, "Development beacon")
	home.body = strings.ReplaceAll(home.body, ",", "")
	home.expect(t, http.StatusOK, fmt.Sprint(s.Checkpoint.Size, " entries"))
	for _, game := range s.Games {
		home.expect(t, http.StatusOK, fmt.Sprintf(`href="/games/%d"`, game))
	}
}

func TestServerGivesNoVerdict(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil)
	page := s.get(fmt.Sprint("/games/", s.Games[0]))
	page.expect(t, http.StatusOK, strings.Join(s.rolls(s.Games[0]), " "), "import hashlib", `download="verify.html"`)
	if strings.Contains(page.body, "data-verdict") || strings.Contains(page.body, "check out") {
		t.Error("the server has put a verdict on a game's page")
	}
}

func TestLanguage(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil)
	for _, c := range []struct{ query, accept, want string }{
		{"", "", "en"},
		{"", "ru-RU,ru;q=0.9,en;q=0.8", "ru"},
		{"", "en;q=0.4,ru;q=0.5", "ru"},
		{"", "de,en;q=0.7,ru;q=0.3", "en"},
		{"", "ja", "en"},
		{"", "uk,en;q=0.5", "en"},
		{"", ";;;q=", "en"},
		{"?lang=ru", "en", "ru"},
		{"?lang=en", "ru", "en"},
		{"?lang=%3C", "ru", "ru"},
	} {
		page := s.get("/dice"+c.query, "Accept-Language", c.accept)
		page.expect(t, http.StatusOK, `<html lang="`+c.want+`">`, map[string]string{"en": "Five steps", "ru": "Пять шагов"}[c.want])
		if !strings.Contains(strings.Join(page.header.Values("Vary"), ","), "Accept-Language") {
			t.Errorf("%+v: a cache could serve this page in another language", c)
		}
	}
	s.get("/?lang=ru").expect(t, http.StatusOK, `href="/dice?lang=ru"`, `href="?lang=en"`, `name="lang" value="ru"`)
}

func TestPagesUseThisOriginAlone(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil)
	for _, path := range []string{"/", "/dice", "/games/1", "/missing"} {
		page := s.get(path)
		if policy := page.header.Get("Content-Security-Policy"); !strings.HasPrefix(policy, "default-src 'none';") || strings.Contains(policy, "unsafe") {
			t.Errorf("%s has the policy %q", path, policy)
		}
		for _, link := range regexp.MustCompile(`(?:href|src)="([^"#?][^"]*)"`).FindAllStringSubmatch(page.body, -1) {
			if target := link[1]; !strings.HasPrefix(target, "/") || strings.HasPrefix(target, "//") {
				t.Errorf("%s links to %s", path, target)
			} else if status := s.get(target).status; status == http.StatusNotFound && target != "/log/policy" {
				t.Errorf("%s links to %s, which is missing", path, target)
			}
		}
	}
}

func TestProblems(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil)
	for _, id := range []string{"0", "2", "01", "+1", "-1", "one", "99999999", "99999999999999999999"} {
		s.get("/games/"+id).expect(t, http.StatusNotFound, "There is no such game")
	}
	s.get("/static/").expect(t, http.StatusNotFound, "There is no such page")
	for _, path := range []string{"/stats", "/games?q=ann", "/matches/club/m"} {
		s.get(path).expect(t, http.StatusServiceUnavailable, "need Postgres", "rollbook project")
	}
	if found := s.get("/games?q=+%231+&lang=ru"); found.path != "/games/1?lang=ru" {
		t.Errorf("with no database, the search for a game's id led to %s", found.path)
	}
}

func TestATrailingSlashLeadsToThePage(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil)
	for from, to := range map[string]string{
		"/games/1/": "/games/1", "/games/1/?lang=ru&x=a%26b": "/games/1?lang=ru&x=a%26b", "/games/?q=ann": "/games?q=ann",
		"/matches/club/a%3Fb/": "/matches/club/a%3Fb", "/stats/": "/stats", "/dice/": "/dice", "/verify.html/": "/verify.html",
		"/games/1/x/": "/games/1/x/", "/missing/": "/missing/",
	} {
		if got := s.get(from).path; got != to {
			t.Errorf("%s led to %s, not to %s", from, got, to)
		}
	}
}

func TestOfflineFileIsServedAsItWasBuilt(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil)
	built, err := os.ReadFile("static/verify.html")
	testenv.Check(t, err)
	served := s.get("/verify.html?lang=ru", "Accept-Language", "ru")
	if served.body != string(built) {
		t.Error("the served file differs from the built one, so their hashes cannot be compared")
	}
	served.expect(t, http.StatusOK, `content="default-src 'none';`, "async function verify(")
	s.get("/verify.html", "If-None-Match", served.header.Get("ETag")).expect(t, http.StatusNotModified)
}
