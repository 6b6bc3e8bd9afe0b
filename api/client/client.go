package client

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/nats-io/nats.go"

	"github.com/rollbook/rollbook/events"
)

// Config says how to reach a ledger. Most servers need only URLs and Token.
type Config struct {
	// URLs are the addresses of one log: all http:// or https://, or all
	// nats:// or tls://. When one fails, the next is tried.
	URLs []string
	// Token is what "rollbook token add" printed.
	Token string
	// Secret lets this server hold the seeds of games in server custody.
	Secret *Secret

	// Timeout bounds one try of a call. The default is 10 seconds.
	Timeout time.Duration
	// Patience bounds all tries of a call. The default is 2 minutes.
	Patience time.Duration

	// HTTP replaces the default HTTP transport, say for a private certificate.
	HTTP http.RoundTripper
	// NATS adds to the options of a NATS connection, say the credentials of an outside cluster.
	NATS []nats.Option
	// Server is the game server's name. It is needed only where there is no Token to read it from.
	Server string
}

const (
	defaultTimeout  = 10 * time.Second
	defaultPatience = 2 * time.Minute
	// dialPatience is short, so that a wrong address is reported at once.
	dialPatience = 2 * time.Second
)

// A Client is one game server's connection to a ledger. It is safe for
// concurrent use, and is fastest when all games share it.
type Client struct {
	server   string
	secret   *Secret
	genesis  *events.Entry
	timeout  time.Duration
	patience time.Duration

	transport transport
	queue     queue
	rounds    *rounds

	life  context.Context // requests that calls share end with this alone
	close context.CancelFunc
}

// Dial connects to a ledger and reads its genesis.
func Dial(ctx context.Context, config Config) (*Client, error) {
	config.Token = strings.TrimSpace(config.Token)
	config.Server = cmp.Or(config.Server, serverOf(config.Token))
	if config.Token != "" && serverOf(config.Token) == "" {
		return nil, errors.New(`a token looks like rb_NAME.SECRET, and this one does not; use what "rollbook token add" printed`)
	}
	if config.Secret != nil && *config.Secret == (Secret{}) {
		return nil, errors.New("the secret is all zeros; make one with NewSecret, and keep it")
	}
	t, err := newTransport(&config)
	if err != nil {
		return nil, err
	}
	c := &Client{
		server:    config.Server,
		secret:    config.Secret,
		timeout:   cmp.Or(config.Timeout, defaultTimeout),
		patience:  dialPatience,
		transport: t,
		rounds:    newRounds(),
	}
	c.life, c.close = context.WithCancel(context.WithoutCancel(ctx))
	if err := c.readGenesis(ctx); err != nil {
		c.Close()
		return nil, fmt.Errorf("found no ledger; check its address and that it runs: %w", err)
	}
	c.patience = cmp.Or(config.Patience, defaultPatience)
	return c, nil
}

func serverOf(token string) string {
	rest, prefixed := strings.CutPrefix(token, "rb_")
	name, _, cut := strings.Cut(rest, ".")
	if !prefixed || !cut || !events.IsName(name) {
		return ""
	}
	return name
}

func (c *Client) readGenesis(ctx context.Context) error {
	c.genesis = new(events.Entry)
	if err := c.read(ctx, "/v1/genesis", c.genesis); err != nil {
		return err
	}
	if c.genesis.Kind != events.KindGenesis {
		return fmt.Errorf("its first entry is a %s", c.genesis.Kind)
	}
	return nil
}

// Close ends the calls in progress with [ErrClosed]. Open games stay open.
func (c *Client) Close() {
	c.close()
	c.transport.close()
}

// Genesis returns entry 0 of the log.
func (c *Client) Genesis() *events.Entry { return c.genesis }

// Pseudonym returns the name under which the log knows one of this server's
// players. The match counts only if the server has fresh pseudonyms for each.
func (c *Client) Pseudonym(ctx context.Context, match, player string) (string, error) {
	request, err := json.Marshal(struct {
		Player string `json:"player"`
		Match  string `json:"match,omitzero"`
	}{player, match})
	if err != nil {
		return "", events.Refusef(events.CodeInvalid, "%v", err)
	}
	var answer struct {
		Pseudonym string `json:"pseudonym"`
	}
	err = c.retry(ctx, func() error {
		ctx, cancel := c.bound(ctx, c.timeout)
		defer cancel()
		body, err := c.transport.post(ctx, pseudonyms, request)
		if err != nil {
			return err
		}
		return decode(body, &answer)
	})
	return answer.Pseudonym, err
}

// Record returns a game's record: the file that proves it with no network.
func (c *Client) Record(ctx context.Context, game int64) ([]byte, error) {
	var record []byte
	err := c.retry(ctx, func() (err error) {
		record, err = c.get(ctx, fmt.Sprintf("/v1/games/%d/record", game))
		return err
	})
	return record, err
}

// read gets a path of the public API into v.
func (c *Client) read(ctx context.Context, path string, v any) error {
	return c.retry(ctx, func() error {
		body, err := c.get(ctx, path)
		if err != nil {
			return err
		}
		return decode(body, v)
	})
}

// get allows for a ledger that first waits as long as a try may take.
func (c *Client) get(ctx context.Context, path string) ([]byte, error) {
	ctx, cancel := c.bound(ctx, 2*c.timeout)
	defer cancel()
	return c.transport.get(ctx, path)
}

// bound ends ctx after a time, or when the client is closed.
func (c *Client) bound(ctx context.Context, limit time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithTimeout(ctx, limit)
	stop := context.AfterFunc(c.life, cancel)
	return ctx, func() { stop(); cancel() }
}
