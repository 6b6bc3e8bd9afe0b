package devbeacon_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/drand/drand/v2/common"
	"github.com/drand/drand/v2/common/chain"
	"github.com/drand/drand/v2/crypto"

	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

func Example() {
	genesis := time.Unix(1_800_000_000, 0)
	b, err := devbeacon.New([32]byte{1}, genesis, 3*time.Second, func() time.Time { return genesis.Add(7 * time.Second) })
	if err != nil {
		log.Fatal(err)
	}
	newest, _ := b.Beacon(context.Background(), 0)
	_, err = b.Beacon(context.Background(), newest.Round+1)
	fmt.Println(newest.Round, errors.Is(err, beacon.ErrNotYet))
	// Output: 3 true
}

// clocked returns a beacon with a period of 3 s, a way to GET from it, and its
// clock as the time since genesis.
func clocked(t *testing.T) (hash string, get func(path string) *httptest.ResponseRecorder, since *time.Duration) {
	genesis, since := time.Unix(1_800_000_000, 0), new(time.Duration)
	b, err := devbeacon.New([32]byte{}, genesis, 3*time.Second, func() time.Time { return genesis.Add(*since) })
	if err != nil {
		t.Fatal(err)
	}
	handler := b.Handler()
	return b.Chain().Hash.String(), func(path string) *httptest.ResponseRecorder {
		w := httptest.NewRecorder()
		handler.ServeHTTP(w, httptest.NewRequest(http.MethodGet, path, nil))
		return w
	}, since
}

func TestDrandReadsAndVerifiesIt(t *testing.T) {
	hash, get, since := clocked(t)
	*since = 10 * time.Second
	if got := get("/chains").Body.String(); got != `["`+hash+`"]` {
		t.Errorf("/chains is %s", got)
	}
	if info, err := chain.InfoFromJSON(get("/info").Body); err != nil || info.HashString() != hash {
		t.Errorf("/info is %v, %v", info, err)
	}
	for prefix, rounds := range map[string]string{
		"": "/public/", "/" + hash: "/public/", "/v2/chains/" + hash: "/rounds/", "/v2/beacons/rollbook-dev": "/rounds/",
	} {
		var info chain.Info
		if err := info.UnmarshalJSON(get(prefix + "/info").Body.Bytes()); err != nil || info.HashString() != hash {
			t.Fatalf("%s/info is %+v, %v", prefix, info, err)
		}
		scheme, err := crypto.SchemeFromName(info.Scheme)
		if err != nil {
			t.Fatal(err)
		}
		for name, round := range map[string]uint64{"1": 1, "4": 4, "0": 4, "latest": 4} {
			var b common.Beacon
			body := get(prefix + rounds + name).Body
			if err := errors.Join(b.Unmarshal(body.Bytes()), scheme.VerifyBeacon(&b, info.PublicKey)); err != nil || b.Round != round {
				t.Errorf("%s gave round %d, %v", prefix+rounds+name, b.Round, err)
			}
			if has := strings.Contains(body.String(), fmt.Sprintf(`"randomness":"%x"`, b.Randomness())); has != (rounds == "/public/") {
				t.Errorf("%s gave %s", prefix+rounds+name, body)
			}
		}
	}
}

func TestNoRoundIsServedEarly(t *testing.T) {
	_, get, since := clocked(t)
	for _, c := range []struct {
		since time.Duration
		path  string
		want  int
	}{
		{-time.Millisecond, "/public/latest", http.StatusTooEarly},
		{0, "/public/1", http.StatusOK},
		{3*time.Second - 1, "/public/2", http.StatusTooEarly},
		{3 * time.Second, "/public/2", http.StatusOK},
		{0, "/public/9223372036854775807", http.StatusTooEarly},
		{0, "/public/18446744073709551615", http.StatusBadRequest},
		{0, "/public/-1", http.StatusBadRequest},
		{0, "/" + beacon.Quicknet().Hash.String() + "/public/1", http.StatusNotFound},
	} {
		*since = c.since
		if got := get(c.path).Code; got != c.want {
			t.Errorf("%s after %v: status %d, want %d", c.path, c.since, got, c.want)
		}
	}
}

func TestAFolderKeepsItsChain(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	first, err := devbeacon.Open(dir, 2*time.Second, nil)
	if err != nil {
		t.Fatal(err)
	}
	later := func() time.Time { return time.Now().Add(time.Hour) }
	if again, err := devbeacon.Open(dir, 0, later); err != nil || again.Chain() != first.Chain() {
		t.Errorf("the chain changed: %v", err)
	}
	if other, err := devbeacon.Open(t.TempDir(), 2*time.Second, nil); err != nil || other.Chain().Key == first.Chain().Key {
		t.Errorf("two folders share a key: %v", err)
	}
	refused := func(dir string, period time.Duration, want string) {
		t.Helper()
		if _, err := devbeacon.Open(dir, period, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused(dir, time.Second, "has a period of 2s")
	refused(t.TempDir(), 1500*time.Millisecond, "whole number of seconds")
	if err := os.WriteFile(filepath.Join(dir, "beacon.json"), []byte("{}"), 0o600); err != nil {
		t.Fatal(err)
	}
	refused(dir, 0, "is damaged")
}
