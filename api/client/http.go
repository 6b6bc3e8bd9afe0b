package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/rollbook/rollbook/events"
)

// maxAnswer leaves room for the record of the longest game that the protocol allows.
const maxAnswer = 64 << 20

type httpTransport struct {
	client  http.Client
	urls    []string
	current atomic.Int32 // index into urls
	bearer  string
}

func newHTTP(config *Config) *httpTransport {
	t := &httpTransport{bearer: "Bearer " + config.Token}
	for _, address := range config.URLs {
		t.urls = append(t.urls, strings.TrimRight(address, "/"))
	}
	t.client.Transport = config.HTTP
	if config.HTTP == nil {
		t.client.Transport = &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 64,
			IdleConnTimeout:     time.Minute,
		}
	}
	// A redirect would turn a POST into a GET, or take a seed elsewhere.
	t.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return t
}

func (t *httpTransport) close() { t.client.CloseIdleConnections() }

func (t *httpTransport) post(ctx context.Context, to route, body []byte) ([]byte, error) {
	return t.do(ctx, http.MethodPost, to.path, body)
}

func (t *httpTransport) get(ctx context.Context, path string) ([]byte, error) {
	return t.do(ctx, http.MethodGet, path, nil)
}

// do leaves a URL that has failed for the next one.
func (t *httpTransport) do(ctx context.Context, method, path string, body []byte) ([]byte, error) {
	at := t.current.Load()
	request, err := http.NewRequestWithContext(ctx, method, t.urls[at]+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if method == http.MethodPost {
		request.Header.Set("Authorization", t.bearer)
		request.Header.Set("Content-Type", "application/json")
	}
	answer, err := t.exchange(request)
	_, again := pause(err)
	// In an array, a process that cannot reach the writer says so with status 200.
	away := method == http.MethodPost && len(t.urls) > 1 && bytes.Contains(answer, unavailable)
	if again && !errors.Is(ctx.Err(), context.Canceled) || away {
		t.current.CompareAndSwap(at, (at+1)%int32(len(t.urls)))
	}
	return answer, err
}

var unavailable = []byte(`"code":"` + events.CodeUnavailable + `"`)

func (t *httpTransport) exchange(request *http.Request) ([]byte, error) {
	response, err := t.client.Do(request)
	if err != nil {
		return nil, lost(err)
	}
	defer response.Body.Close()
	var body bytes.Buffer
	body.Grow(int(min(max(response.ContentLength, 0), maxAnswer)) + bytes.MinRead)
	if _, err := body.ReadFrom(io.LimitReader(response.Body, maxAnswer+1)); err != nil {
		return nil, lost(err)
	}
	switch {
	case body.Len() > maxAnswer:
		return nil, fmt.Errorf("the answer from %s has more than %d bytes", request.URL.Redacted(), maxAnswer)
	case response.StatusCode == http.StatusOK:
		return body.Bytes(), nil
	}
	wait := retryAfter(response.Header.Get("Retry-After"))
	if r := refusalIn(body.Bytes()); r != nil {
		r.RetryAfter = cmp.Or(int(wait/time.Second), r.RetryAfter)
		return nil, r
	}
	err = fmt.Errorf("%s answered %q, as no ledger does", request.URL.Redacted(), response.Status)
	if status := response.StatusCode; status >= 500 || status == http.StatusTooManyRequests || status == http.StatusRequestTimeout {
		return nil, &lostError{err, wait}
	}
	return nil, err
}

// retryAfter reads both forms of RFC 9110, section 10.2.3.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 31); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(time.Until(date), 0)
	}
	return 0
}
