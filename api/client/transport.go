package client

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/url"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events"
)

// A transport makes one try of a request. It returns the answer's body, or a
// refusal of the whole request, or a lostError if another try may fare better.
type transport interface {
	post(ctx context.Context, to route, body []byte) ([]byte, error)
	get(ctx context.Context, path string) ([]byte, error)
	close()
}

// A route is where a kind of request goes, on each transport.
type route struct{ path, subject string }

var (
	commands   = route{"/v1/events", "rollbook.commands."}
	pseudonyms = route{"/v1/pseudonyms", "rollbook.pseudonyms."}
)

func newTransport(config *Config) (transport, error) {
	web := 0
	for i, address := range config.URLs {
		u, err := url.Parse(address)
		if err != nil || u.Host == "" {
			u = new(url.URL)
		}
		switch u.Scheme {
		case "http", "https":
			web++
		case "nats", "tls":
		default: // not quoted, since a URL may hold a password
			return nil, fmt.Errorf("URL %d: expected one like https://ledger.example or nats://ledger.example:4222", i+1)
		}
	}
	switch {
	case len(config.URLs) == 0:
		return nil, errors.New("no ledger is named; set URLs")
	case web == len(config.URLs):
		return newHTTP(config), nil
	case web == 0:
		return dialNATS(config)
	default:
		return nil, errors.New("the URLs are of both HTTP and NATS; use one or the other")
	}
}

// refusalIn returns the refusal that body is, or nil.
func refusalIn(body []byte) *events.Refusal {
	var r events.Refusal
	if bytes.HasPrefix(body, []byte("{")) && json.Unmarshal(body, &r) == nil && r.Code != "" && r.Status != 0 {
		return &r
	}
	return nil
}

// decode takes an answer that it cannot read for one that was damaged on its way.
func decode(body []byte, v any) error {
	if err := json.Unmarshal(body, v); err != nil {
		return lost(fmt.Errorf("the answer is not a rollbook ledger's: %w", err))
	}
	return nil
}
