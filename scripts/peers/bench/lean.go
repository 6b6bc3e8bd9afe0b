//go:build unix

package main

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/rollbook/rollbook/api/load"
	"github.com/rollbook/rollbook/events"
)

// lean returns a way to post one roll at a time that leaves the cores to the
// ledger. The client of net/http spends nearly as much on a request as its server does.
func (s *site) lean() load.Send {
	host, bearer := &fasthttp.HostClient{Addr: strings.TrimPrefix(s.url, "http://")}, "Bearer "+s.token
	url := s.url + "/v1/events"
	return func(_ context.Context, rolls []events.Command) ([]events.Answer, error) {
		request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
		defer fasthttp.ReleaseRequest(request)
		defer fasthttp.ReleaseResponse(response)
		request.SetRequestURI(url)
		request.Header.SetMethod(fasthttp.MethodPost)
		request.Header.SetContentType("application/json")
		request.Header.Set(fasthttp.HeaderAuthorization, bearer)
		request.SetBodyRaw(must(rolls[0].Append(make([]byte, 0, 64))))
		if err := host.Do(request, response); err != nil {
			return nil, err
		}
		raw, _ := bytes.CutPrefix(bytes.Clone(response.Body()), []byte(`{"entry":`))
		e, err := events.Parse(bytes.TrimSuffix(raw, []byte("}")))
		if err != nil || e.Game != rolls[0].Game || e.N != rolls[0].N {
			return nil, fmt.Errorf("expected roll %d of game %d, not %s", rolls[0].N, rolls[0].Game, response.Body())
		}
		return []events.Answer{{Entry: e}}, nil
	}
}
