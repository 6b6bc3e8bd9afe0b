package api_test

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

// A survey is all that can be had from a ledger at one moment, by where it is found.
type survey map[string][]byte

// find returns the places that hold a secret, in any of the spellings that Go and Postgres give bytes.
func (s survey) find(secret []byte) (places []string) {
	decimal := strings.Trim(fmt.Sprintf("%d", secret), "[]")
	for place, text := range s {
		for _, spelling := range []string{
			string(secret), hex.EncodeToString(secret), strings.ToUpper(hex.EncodeToString(secret)),
			base64.RawStdEncoding.EncodeToString(secret), decimal, strings.ReplaceAll(decimal, " ", ","),
		} {
			if bytes.Contains(text, []byte(spelling)) {
				places = append(places, place)
				break
			}
		}
	}
	return places
}

func TestNoSeedCanBeHadBeforeItsTime(t *testing.T) {
	t.Parallel()
	dump, url := testenv.Need(t, "pg_dump"), pgtest.URL(t)
	logFile := testenv.Must(os.Create(filepath.Join(t.TempDir(), "log")))
	t.Cleanup(func() { logFile.Close() })
	s := start(t, func(o *stack.Options) {
		o.Postgres, o.Log = url, slog.New(slog.NewJSONHandler(logFile, &slog.HandlerOptions{Level: slog.LevelDebug}))
	})
	g := s.overNATS("site")
	published := make(chan *nats.Msg, 1000)
	testenv.Must(g.conn.ChanSubscribe("rollbook.log", published))
	testenv.Must(g.conn.ChanSubscribe("rollbook.games.>", published))

	// Each game is left in play, after commands that try for its next roll or its seed.
	var answers, feeds []byte
	var games []int64
	for _, scheme := range events.Schemes {
		game := g.seal(fmt.Sprintf(`,"scheme":%q,"first":0`, scheme))
		for _, command := range []string{
			contribution(game, 1, 0), contribution(game, 1, 1), rolls(game, 1, 1), rolls(game, 1, 3),
			fmt.Sprintf(`{"kind":"move","game":%d,"n":1,"play":"24/1"}`, game),
			fmt.Sprintf(`{"kind":"roll","game":%d,"n":1,"dice":[1,1],"seed":"%064x"}`, game, 1),
			fmt.Sprintf(`{"kind":"reveal","game":%d,"end":"bearoff","winner":0,"points":1}`, game),
			fmt.Sprintf(`{"kind":"reveal","game":%d,"end":"expired"}`, game),
			fmt.Sprintf(`{"kind":"reveal","game":%d,"end":"abort","seed":"%064x"}`, game, 1),
		} {
			answers = append(answers, g.ask("commands", command)...)
		}
		games = append(games, game)
	}
	// A server that holds its own seed sends it too early, and wrongly.
	own := bytes.Repeat([]byte{0xa7, 0x31}, 16)
	held := g.seal(fmt.Sprintf(`,"scheme":"live","commitment":"%064x"`, 1))
	for _, command := range []string{
		`{"kind":"roll","game":%d,"n":1,"dice":[1,2],"seed":"%x"}`, `{"kind":"reveal","game":%d,"end":"abort","seed":"%x"}`,
		`{"kind":"reveal","game":%d,"seed":"%X"}`, `{"kind":"reveal","game":%d,"seed":"%x"`,
	} {
		answers = append(answers, g.send(command, held, own)...)
	}

	look := func() survey {
		size := s.Ledger.Archive().Size()
		testenv.Eventually(t, "Postgres has the whole log", func() bool {
			return decode[struct{ Size int64 }](t, s.get("/v1/games").body).Size >= size
		})
		for len(published) > 0 {
			feeds = append(feeds, (<-published).Data...)
		}
		found := survey{"answers": answers, "NATS feeds": feeds, "rows": testenv.Must(exec.CommandContext(t.Context(), dump, url).Output())}
		for feed, i := s.follow("/v1/events"), int64(0); i < size; i++ {
			found["feed"] = append(found["feed"], feed.next().Raw...)
		}
		paths := []string{"/", "/v1/entries", "/v1/games", "/v1/stats?by=player", "/stats", "/readyz", "/metrics"}
		for i, game := range games {
			paths = append(paths, fmt.Sprint("/games/", game), fmt.Sprint("/v1/games/", game), fmt.Sprint("/v1/games/", game, "/record"),
				fmt.Sprint("/v1/matches/site/m", i+1), fmt.Sprint("/v1/matches/site/m", i+1, "/mat"))
		}
		for _, path := range paths {
			found[path] = s.get(path).body
		}
		_ = filepath.WalkDir(s.Dir.Path(), func(path string, entry fs.DirEntry, err error) error {
			if err == nil && !entry.IsDir() && entry.Name() != "keys.json" {
				text, _ := os.ReadFile(path) // a draft may be gone by now
				found["files"] = append(found["files"], text...)
			}
			return nil
		})
		found["log lines"] = testenv.Must(os.ReadFile(logFile.Name()))
		return found
	}
	before := look()
	secrets := map[string][]byte{"the server's seed": own, "the dealer's key": s.Dir.DealerKey[:], "the token": []byte(g.token)}
	var seeds [][]byte
	for _, game := range games {
		seed := g.abort(game).Seed.V
		secrets[fmt.Sprint("the seed of game ", game)], seeds = seed[:], append(seeds, seed[:])
	}
	for name, secret := range secrets {
		if places := before.find(secret); places != nil {
			t.Errorf("%s was in %v", name, places)
		}
	}
	after := look()
	for _, seed := range seeds {
		places := strings.Join(after.find(seed), " ")
		for _, place := range []string{"feed", "rows", "files", "/record", "/v1/entries"} {
			if !strings.Contains(places, place) {
				t.Errorf("this test is blind: a revealed seed is not found in %s", place)
			}
		}
	}
}
