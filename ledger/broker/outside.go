package broker

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"regexp"

	"github.com/nats-io/nats.go"
)

// A Login says how to reach one account of an outside NATS. Its fields are those of the nats command.
type Login struct {
	// URL may list several servers with commas, and may hold user:password@ or token@.
	URL string

	Creds          string // a file with a user's JWT and seed
	NKey           string // a file with an nkey's seed
	User, Password string

	CA        string // a PEM file of the authorities to trust
	Cert, Key string // PEM files of a client certificate
}

func (b *Broker) dial(c Config) (err error) {
	if b.Stream, err = c.Stream.connect(streamOptions(c.Log)); err != nil {
		return err
	}
	if c.StreamOnly {
		return nil
	}
	c.Log.Warn("no client can check that an outside NATS syncs before it acknowledges; " +
		"unless every node has `sync_interval: always`, a power cut can lose acknowledged entries")
	if c.Games == (Login{}) {
		c.Log.Warn("game servers on NATS share the stream's account; give them their own with --nats-games-user or --nats-games-creds")
	}
	b.Games, err = c.Games.orElse(c.Stream).connect(options(c.Log, "games"))
	return err
}

var userInfo = regexp.MustCompile(`(^|,)(\s*\w+://)?[^,]*@`)

// servers returns l.URL without the secrets in it.
func (l Login) servers() string { return userInfo.ReplaceAllString(l.URL, "$1$2") }

// orElse fills in what l leaves out. It never mixes two identities.
func (l Login) orElse(other Login) Login {
	if l == (Login{}) {
		return other
	}
	l.URL, l.CA = cmp.Or(l.URL, other.servers()), cmp.Or(l.CA, other.CA)
	if l.Cert == "" {
		l.Cert, l.Key = other.Cert, other.Key
	}
	return l
}

func (l Login) connect(options []nats.Option) (*nats.Conn, error) {
	if l.Creds != "" {
		options = append(options, nats.UserCredentials(l.Creds))
	}
	if l.NKey != "" {
		nkey, err := nats.NkeyOptionFromSeed(l.NKey)
		if err != nil {
			return nil, fmt.Errorf("%w; --nats-nkey takes a file with a user's seed", err)
		}
		options = append(options, nkey)
	}
	if l.User != "" {
		options = append(options, nats.UserInfo(l.User, l.Password))
	}
	if l.CA != "" {
		options = append(options, nats.RootCAs(l.CA))
	}
	if l.Cert != "" || l.Key != "" {
		options = append(options, nats.ClientCert(l.Cert, l.Key))
	}
	conn, err := nats.Connect(l.URL, options...)
	if malformed, ok := errors.AsType[*url.Error](err); ok && malformed.Op == "parse" { // it quotes the URL
		return nil, errors.New("the NATS URL is malformed: expected nats://HOST:PORT, with any user and password percent-encoded")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to NATS at %s: %w; check that it runs, and the --nats flags for credentials and TLS", l.servers(), err)
	}
	return conn, nil
}
