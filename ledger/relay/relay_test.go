package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"path"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/drand/drand/v2/common/client"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

func Example() {
	dev, err := devbeacon.New([32]byte{1}, time.Now().Add(-time.Minute), time.Second, nil)
	if err != nil {
		panic(err)
	}
	server := httptest.NewServer(dev.Handler())
	defer server.Close()

	chain, err := FetchChain(context.Background(), server.URL, dev.Chain().Hash)
	if err != nil {
		panic(err)
	}
	relays, err := New(chain, []string{server.URL})
	if err != nil {
		panic(err)
	}
	b, err := relays.Beacon(context.Background(), 42)
	fmt.Println(b.Round, err)
	// Output: 42 <nil>
}

// Tests of timing run in synctest's bubble, whose clock starts at round 101 and
// moves only while all goroutines wait.
const present = 101

var genesis = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC).Add(-300 * time.Second)

// dev returns the tests' chain, on a clock that is off by some time.
func dev(off time.Duration) *devbeacon.Beacon {
	b, err := devbeacon.New([32]byte{1}, genesis, 3*time.Second, func() time.Time { return time.Now().Add(off) })
	if err != nil {
		panic(err)
	}
	return b
}

// direct carries requests to a handler with no network, which a bubble cannot wait for.
type direct struct{ http.Handler }

func (d direct) RoundTrip(r *http.Request) (*http.Response, error) {
	w := httptest.NewRecorder()
	d.ServeHTTP(w, r)
	if err := r.Context().Err(); err != nil {
		return nil, err
	}
	return w.Result(), nil
}

func over(t *testing.T, handlers ...http.Handler) *Client {
	chain := dev(0).Chain()
	var relays []client.Client
	for i, handler := range handlers {
		r, err := newHTTPRelay(chain, fmt.Sprintf("http://relay%d.invalid", i))
		if err != nil {
			t.Fatal(err)
		}
		r.web.Transport = direct{handler}
		relays = append(relays, r)
	}
	c, err := Over(chain, relays...)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func slow(by time.Duration, h http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		select {
		case <-time.After(by):
			h.ServeHTTP(w, r)
		case <-r.Context().Done():
		}
	}
}

func says(status int, format string, args ...any) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		fmt.Fprintf(w, format, args...)
	}
}

var (
	honest = dev(0).Handler()
	stale  = dev(-time.Minute).Handler()
	silent = slow(time.Hour, honest)
)

func badRelays() map[string]http.Handler {
	const form = `{"round":%d,"signature":"%x"}`
	truth := dev(0).Sign(present).Signature
	return map[string]http.Handler{
		"stale":          stale,
		"silent":         silent,
		"broken":         says(500, "oops"),
		"empty":          says(200, ""),
		"null":           says(200, "null"),
		"a page":         says(200, "<html>"),
		"forged":         says(200, form, present, dev(0).Sign(7).Signature),
		"forged ahead":   says(200, form, present+9, truth),
		"another round":  says(200, form, present-1, dev(0).Sign(present-1).Signature),
		"long signature": says(200, form, present, append(truth[:], 0)),
		"oversized":      says(200, form+strings.Repeat(" ", largestAnswer), present, truth),
		"redirecting": http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.RawQuery == "" {
				http.Redirect(w, r, path.Base(r.URL.Path)+"?moved", http.StatusFound)
			} else {
				honest.ServeHTTP(w, r)
			}
		}),
	}
}

// expect asks for a round, and wants one within some time.
func expect(t *testing.T, c *Client, round, want int64, within time.Duration) {
	t.Helper()
	start := time.Now()
	got, err := c.Beacon(t.Context(), round)
	if took := time.Since(start); err != nil || got != dev(0).Sign(want) || took > within {
		t.Errorf("round %d gave round %d after %v, %v; want %d within %v", round, got.Round, took, err, want, within)
	}
}

func bubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func TestABadRelayIsPassedOver(t *testing.T) {
	for name, bad := range badRelays() {
		bubble(t, name, func(t *testing.T) {
			c := over(t, bad, bad, honest)
			expect(t, c, present, present, 2*hedge)
			expect(t, c, present, present, 0) // the good relay is now asked first
			expect(t, c, 0, present, hedge)

			got, err := over(t, bad, bad).Beacon(t.Context(), present)
			if err == nil || errors.Is(err, ErrNotYet) != (name == "stale") {
				t.Fatalf("with no good relay: round %d, %v", got.Round, err)
			}
			if text := err.Error(); strings.Contains(text, "\n") || !strings.Contains(text, "relay0") || !strings.Contains(text, "relay1") {
				t.Errorf("the error is not one line that names each relay: %q", text)
			}
		})
	}
}

func TestTiming(t *testing.T) {
	bubble(t, "a stale relay hides no slow one", func(t *testing.T) {
		expect(t, over(t, stale, slow(2*time.Second, honest)), 0, present, 2*time.Second)
	})
	bubble(t, "nor from a caller that asks by number", func(t *testing.T) {
		expect(t, over(t, stale, slow(2*time.Second, honest)), present, present, 2*time.Second)
	})
	bubble(t, "nor from a caller whose clock is behind", func(t *testing.T) {
		c := over(t, honest, slow(hedge/2, dev(time.Minute).Handler()))
		expect(t, c, 0, present+20, hedge)
		expect(t, c, present+20, present+20, hedge)
	})
	bubble(t, "a silent relay does not hold up a late one", func(t *testing.T) {
		expect(t, over(t, silent, dev(-250*time.Millisecond).Handler()), present, present, 250*time.Millisecond+hedge)
	})
	bubble(t, "a silent relay does not hold up ErrNotYet", func(t *testing.T) {
		start := time.Now()
		if _, err := over(t, silent, honest).Beacon(t.Context(), present+1); !errors.Is(err, ErrNotYet) || time.Since(start) > 2*hedge {
			t.Errorf("%v after %v", err, time.Since(start))
		}
	})
	bubble(t, "the caller's deadline holds", func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if got, err := over(t, stale, silent).Beacon(ctx, 0); err != nil || got.Round != present-20 {
			t.Errorf("the best so far: round %d, %v", got.Round, err)
		}
		for _, round := range []int64{0, present} {
			if _, err := over(t, silent).Beacon(ctx, round); !errors.Is(err, context.DeadlineExceeded) {
				t.Errorf("round %d: %v", round, err)
			}
		}
	})
	bubble(t, "a watch gives each round until it is closed", func(t *testing.T) {
		r := over(t, honest).relays[0]
		watch := r.Watch(t.Context())
		for want := uint64(present); want < present+3; want++ {
			if got := (<-watch).GetRound(); got != want || r.RoundAt(time.Now()) != want {
				t.Errorf("round %d at %v, want %d", got, time.Now(), want)
			}
		}
		if err := r.Close(); err != nil || <-watch != nil {
			t.Errorf("the watch outlived Close: %v", err)
		}
	})
}

func TestURLs(t *testing.T) {
	server := httptest.NewServer(honest)
	defer server.Close()
	chain := dev(0).Chain()
	for _, suffix := range []string{"", "/", "/" + chain.Hash.String(), "/v2", "/v2/chains/" + chain.Hash.String() + "/"} {
		if got, err := FetchChain(t.Context(), server.URL+suffix, chain.Hash); err != nil || got != chain {
			t.Errorf("%q: %+v, %v", suffix, got, err)
		}
		c, err := New(chain, []string{server.URL + suffix})
		if err != nil {
			t.Fatal(err)
		}
		expect(t, c, 5, 5, time.Hour)
	}
	for _, urls := range [][]string{nil, {"relay.invalid"}, {"ftp://relay.invalid"}, {"http://"}} {
		if _, err := New(chain, urls); err == nil {
			t.Errorf("%q was accepted", urls)
		}
	}
}

func TestFetchChainBelievesOnlyTheHash(t *testing.T) {
	chain, info := dev(0).Chain(), httptest.NewRecorder()
	honest.ServeHTTP(info, httptest.NewRequest(http.MethodGet, "/info", nil))
	for want, edit := range map[string][2]string{
		"parts hash to":  {`"period":3`, `"period":4`},
		"needs a period": {`"period":3`, `"period":0`},
		"its scheme is":  {"bls-unchained-g1-rfc9380", "bls-unchained-on-g1"},
		"is not drand's": {`"public_key":"`, `"public_key":"00`},
		`\x1b[2J`:        {"bls-unchained-g1-rfc9380", `\u001b[2J`},
		"what it serves": {info.Body.String(), "null"},
	} {
		server := httptest.NewServer(says(200, "%s", bytes.Replace(info.Body.Bytes(), []byte(edit[0]), []byte(edit[1]), 1)))
		if got, err := FetchChain(t.Context(), server.URL, chain.Hash); err == nil || !strings.Contains(err.Error(), want) || got != (events.Chain{}) {
			t.Errorf("got %v, want %q", err, want)
		}
		server.Close()
	}
}
