package client

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events"
)

type natsTransport struct {
	conn   *nats.Conn
	server string
	link   atomic.Pointer[link]
}

// A link lasts until the connection drops. No answer comes after that, so no request waits for one.
type link struct {
	context.Context
	drop context.CancelFunc
}

func newLink() *link {
	ctx, drop := context.WithCancel(context.Background())
	return &link{ctx, drop}
}

func dialNATS(config *Config) (*natsTransport, error) {
	if config.Server == "" {
		return nil, errors.New("over NATS, set Token, or Server beside the cluster's own credentials")
	}
	t := &natsTransport{server: config.Server}
	t.link.Store(newLink())
	options := []nats.Option{
		nats.Name("rollbook " + config.Server),
		nats.CustomInboxPrefix("_INBOX." + config.Server), // the ledger answers nowhere else
		nats.MaxReconnects(-1),
		nats.ReconnectWait(250 * time.Millisecond),
		nats.DisconnectErrHandler(func(*nats.Conn, error) { t.link.Swap(newLink()).drop() }),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // calls report their own errors
		nats.ReconnectBufSize(-1),                                         // while the connection is down a try fails, and is not sent late
	}
	if config.Token != "" {
		options = append(options, nats.Token(config.Token))
	}
	conn, err := nats.Connect(strings.Join(config.URLs, ","), append(options, config.NATS...)...)
	if errors.Is(err, nats.ErrAuthorization) {
		return nil, refuseCredentials()
	}
	if err != nil {
		return nil, fmt.Errorf("found no ledger; check its address and that it runs with --nats-listen: %w", err)
	}
	t.conn = conn
	return t, nil
}

func refuseCredentials() error {
	return events.Refusef(events.CodeUnauthorized, `NATS refused the credentials; "rollbook token add" makes a new token`)
}

func (t *natsTransport) close() { t.conn.Close() }

func (t *natsTransport) post(ctx context.Context, to route, body []byte) ([]byte, error) {
	return t.request(ctx, to.subject+t.server, body)
}

func (t *natsTransport) get(ctx context.Context, path string) ([]byte, error) {
	return t.request(ctx, "rollbook.read."+t.server, []byte(path))
}

func (t *natsTransport) request(ctx context.Context, subject string, body []byte) ([]byte, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(t.link.Load().Context, cancel)()
	reply, err := t.conn.RequestWithContext(ctx, subject, body)
	switch {
	case err == nil:
		if r := refusalIn(reply.Data); r != nil {
			return nil, r
		}
		return reply.Data, nil
	case t.conn.IsClosed() && errors.Is(t.conn.LastError(), nats.ErrAuthorization):
		return nil, refuseCredentials()
	case errors.Is(err, nats.ErrConnectionClosed), errors.Is(err, nats.ErrMaxPayload):
		return nil, err
	default:
		return nil, lost(err)
	}
}
