package relay

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/drand/drand/v2/common"
	"github.com/drand/drand/v2/common/chain"
	"github.com/drand/drand/v2/common/client"
	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events"
)

const (
	requestTimeout = 5 * time.Second
	largestAnswer  = 8 << 10 // a true one has under 600 bytes
)

// An httpRelay is one chain on one relay. It stands in for the HTTP client of
// drand/go-clients, and verifies nothing.
type httpRelay struct {
	chain        events.Chain
	name         string // the URL, without a password
	info, rounds string
	web          *http.Client
	closed       context.Context // the relay's own lifetime, which Close ends
	cancel       context.CancelFunc
}

// newHTTPRelay speaks drand's API v1, or v2 to a URL that ends in /v2.
func newHTTPRelay(c events.Chain, rawURL string) (*httpRelay, error) {
	u, err := url.Parse(rawURL)
	if err != nil || (u.Scheme != "http" && u.Scheme != "https") || u.Host == "" {
		return nil, fmt.Errorf("%q is not the URL of a drand relay, such as %s", rawURL, QuicknetRelays[0])
	}
	hash, rounds := c.Hash.String(), "public"
	// drand's documents give a chain's URL with its hash.
	u.Path = strings.TrimSuffix(strings.TrimRight(u.Path, "/"), "/"+hash)
	u.Path = strings.TrimSuffix(u.Path, "/chains")
	r := &httpRelay{chain: c, name: u.Redacted()}
	if strings.HasSuffix(u.Path, "/v2") {
		u, rounds = u.JoinPath("chains"), "rounds"
	}
	r.info, r.rounds = u.JoinPath(hash, "info").String(), u.JoinPath(hash, rounds).String()
	r.web = &http.Client{
		Timeout: requestTimeout,
		// A relay is not trusted to send the ledger to other addresses.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	r.closed, r.cancel = context.WithCancel(context.Background())
	return r, nil
}

func (r *httpRelay) String() string { return r.name }

// Get fetches a round, or the relay's newest for round 0.
func (r *httpRelay) Get(ctx context.Context, round uint64) (client.Result, error) {
	name := "latest"
	if round != 0 {
		name = strconv.FormatUint(round, 10)
	}
	var b common.Beacon
	err := r.fetch(ctx, r.rounds+"/"+name, &b)
	if round != 0 && errors.Is(err, errAbsent) {
		return nil, ErrNotYet
	}
	if err != nil {
		return nil, err
	}
	return &b, nil
}

// Info fetches the chain's parameters.
func (r *httpRelay) Info(ctx context.Context) (*chain.Info, error) {
	var info chain.Info
	if err := r.fetch(ctx, r.info, &info); err != nil {
		return nil, err
	}
	return &info, nil
}

// RoundAt returns the newest round that is due at t.
func (r *httpRelay) RoundAt(t time.Time) uint64 { return uint64(r.chain.RoundAt(t.UnixMilli())) }

// Watch polls for each new round, until ctx ends or the relay is closed.
func (r *httpRelay) Watch(ctx context.Context) <-chan client.Result {
	results := make(chan client.Result)
	go func() {
		defer close(results)
		ctx, stop := r.untilClosed(ctx)
		defer stop()
		for seen := uint64(0); ctx.Err() == nil; {
			if result, err := r.Get(ctx, 0); err == nil && result.GetRound() > seen {
				select {
				case results <- result:
					seen = result.GetRound()
				case <-ctx.Done():
				}
			}
			untilNext := time.Until(time.UnixMilli(r.chain.Time(int64(seen) + 1)))
			select {
			case <-time.After(min(max(untilNext, hedge), time.Duration(r.chain.Period)*time.Second)):
			case <-ctx.Done():
			}
		}
	}()
	return results
}

// Close ends all requests and watches.
func (r *httpRelay) Close() error {
	r.cancel()
	return nil
}

func (r *httpRelay) untilClosed(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancel(ctx)
	detach := context.AfterFunc(r.closed, cancel)
	return ctx, func() { detach(); cancel() }
}

var errAbsent = errors.New("it does not serve this chain")

func (r *httpRelay) fetch(ctx context.Context, place string, into any) error {
	ctx, stop := r.untilClosed(ctx)
	defer stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, place, nil)
	if err != nil {
		return err
	}
	response, err := r.web.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return failed.Err // the caller names the relay
	} else if err != nil {
		return err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, largestAnswer+1))
	switch status := response.StatusCode; {
	case status == http.StatusNotFound || status == http.StatusTooEarly:
		return errAbsent
	case status != http.StatusOK:
		return fmt.Errorf("it answered %d %s", status, http.StatusText(status))
	case err != nil:
		return err
	case len(body) > largestAnswer:
		return fmt.Errorf("its answer is longer than %d bytes", largestAnswer)
	}
	if err := json.Unmarshal(body, into); err != nil {
		return fmt.Errorf("its answer is not drand's: %.300q", err.Error()) // drand's errors repeat the relay's text as it is
	}
	return nil
}
