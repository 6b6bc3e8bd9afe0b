package broker

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"sync/atomic"

	"github.com/nats-io/nats-server/v2/server"
)

const (
	streamAccount = "LEDGER"
	gamesAccount  = "GAMES"
)

// MaxPayload is the size of the largest message that the embedded server carries.
const MaxPayload = 4 << 20

// The store has no limit but the disk: by default it would be fixed at three
// quarters of the space that was free at the start, and stay there when room is
// made. A subscriber that falls behind loses messages and then its connection,
// where by default it would stall the ledger's.
const configuration = `
jetstream { sync_interval: always, max_file_store: 4611686018427387904 }
accounts { ` + streamAccount + ` { jetstream: enabled }, ` + gamesAccount + ` {} }
no_fast_producer_stall: true
write_deadline: "10s"
max_connections: 4096
max_subscriptions: 100000
authorization { timeout: 5 }
`

type embedded struct {
	server *server.Server
	games  *server.Account
	door   *door

	passwords map[string]string // the ledger's, by account
}

func newPasswords() map[string]string {
	return map[string]string{streamAccount: rand.Text(), gamesAccount: rand.Text()}
}

func embed(c Config, passwords map[string]string) (*embedded, error) {
	door := &door{admit: c.Admit, guests: map[string]map[uint64]string{}}
	options := new(server.Options)
	if err := options.ProcessConfigString(configuration); err != nil {
		return nil, err
	}
	options.StoreDir, options.MaxPayload = c.StoreDir, MaxPayload
	options.NoSigs, options.DontListen = true, c.Listen == ""
	options.CustomClientAuthentication = door
	if c.Listen != "" {
		address, err := tryPort(c.Listen)
		if err != nil {
			return nil, fmt.Errorf("%w; give --nats-listen a free HOST:PORT, such as 127.0.0.1:4222", err)
		}
		if options.Port = cmp.Or(address.Port, server.RANDOM_PORT); address.IP != nil {
			options.Host = address.IP.String()
		}
		options.TLSConfig, options.TLSTimeout = c.TLS, 5
	}
	s, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	e := &embedded{server: s, door: door, passwords: passwords}
	stream, streamErr := s.LookupAccount(streamAccount)
	games, gamesErr := s.LookupAccount(gamesAccount)
	if err := errors.Join(streamErr, gamesErr); err != nil {
		return nil, err
	}
	e.games, door.games, door.server = games, games, s
	door.own = map[string]pass{streamAccount: {stream, passwords[streamAccount]}, gamesAccount: {games, passwords[gamesAccount]}}

	log := &logger{log: c.Log}
	s.SetLoggerV2(log, false, false, false)
	s.Start() // returns once the store is recovered and the port is open, or after a fatal error
	if fatal := log.fatal.Load(); fatal != nil {
		e.stop()
		return nil, fmt.Errorf("the embedded NATS cannot start: %s", *fatal)
	}
	return e, nil
}

// tryPort finds a port in use at once. The server would only after it has recovered its store.
func tryPort(listen string) (*net.TCPAddr, error) {
	address, err := net.ResolveTCPAddr("tcp", listen)
	if err != nil {
		return nil, err
	}
	listener, err := net.ListenTCP("tcp", address)
	if err != nil {
		return nil, err
	}
	return address, listener.Close()
}

func (e *embedded) stop() {
	e.server.Shutdown()
	e.server.WaitForShutdown()
}

// A logger passes the server's log on. It drops the traces, which hold whole messages.
type logger struct {
	log   *slog.Logger
	fatal atomic.Pointer[string]
}

func (l *logger) Fatalf(format string, v ...any)  { l.fatal.Store(new(fmt.Sprintf(format, v...))) }
func (l *logger) Errorf(format string, v ...any)  { l.say(slog.LevelError, format, v) }
func (l *logger) Warnf(format string, v ...any)   { l.say(slog.LevelWarn, format, v) }
func (l *logger) Noticef(format string, v ...any) { l.say(slog.LevelDebug, format, v) }
func (l *logger) Debugf(string, ...any)           {}
func (l *logger) Tracef(string, ...any)           {}

func (l *logger) say(level slog.Level, format string, v []any) {
	l.log.Log(context.Background(), level, "embedded NATS", "says", fmt.Sprintf(format, v...))
}
