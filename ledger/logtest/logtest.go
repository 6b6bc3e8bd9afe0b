// Package logtest writes real signed logs for tests and benchmarks, with no ledger.
// The games are played by the real state machine, on a development chain and a
// false clock. One [Config] always gives the same bytes, and its keys are no secret.
package logtest

import (
	"cmp"
	"crypto/ed25519"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"testing"
	"time"

	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/devbeacon"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// What every log has in common.
const (
	Origin = "logtest.example/log"
	Server = "club"
	Start  = 1_800_000_000_000 // the time of entry 0, in Unix milliseconds
)

// A Config says which games a log has. The zero Config gives unsigned backgammon
// for money in all three schemes, with no witness.
type Config struct {
	Seed uint64

	// Games and Entries say how long [Build] goes on sealing games: until there
	// are that many of both. It then plays them all to their ends.
	Games   int
	Entries int64

	AtOnce    int             // open games, whose entries interleave; 8 if 0
	Schemes   []events.Scheme // taken in turn
	Rules     events.Rules
	Rolls     int  // in a game under the rules dice; 50 if 0
	Signed    bool // every player has a key
	Witnessed bool // a witness cosigns each round's naming in time, and each checkpoint
	OwnRounds bool // no two anchors share a round

	// Seal may change the command that seals the log's game number k, from 0, and
	// returns its server, or "" for [Server]. It must leave keys and commitment alone.
	Seal func(k int, c *events.Command) (server string)
	// Cheat may change each entry of a game before it is spelled. Play goes on if the
	// state machine takes it, as it takes any dice under the scheme sealed. If
	// not, the entry is logged all the same and the game is aborted.
	Cheat func(e *events.Entry)
}

// A Log is a log in a folder that can grow. Its methods end by publishing it.
type Log struct {
	Dir        string
	Trust      trust.Trust // its chain, and the policy in its file policy
	Genesis    *events.Entry
	Checkpoint trust.Checkpoint
	Games      []int64 // in the order of their seals
	Signer     note.Signer
	Witness    *trust.Cosigner // the policy's quorum, if the log is witnessed
	Beacon     *devbeacon.Beacon

	config  Config
	random  *rand.Rand
	players [16]ed25519.PrivateKey
	pen
	ready   []*table // the games that can go on
	waiting []*table // those that wait for an anchor, by round
	rounds
}

// Build returns a finished log in a temporary folder.
func Build(t testing.TB, c Config) *Log {
	t.Helper()
	l, err := New(t.TempDir(), c)
	if err == nil {
		err = l.Play(c.Games, c.Entries)
	}
	if err != nil {
		t.Fatal(err)
	}
	return l
}

// New starts a log that has only its genesis, in a folder.
func New(dir string, c Config) (*Log, error) {
	c.AtOnce, c.Rolls = cmp.Or(c.AtOnce, 8), cmp.Or(c.Rolls, 50)
	if c.Schemes == nil {
		c.Schemes = events.Schemes
	}
	var seed [32]byte
	binary.BigEndian.PutUint64(seed[:], c.Seed)
	stream := rand.NewChaCha8(seed)
	l := &Log{Dir: dir, config: c, random: rand.New(stream), pen: pen{writer: tiles.NewWriter(dir), next: events.Stamp{T: Start}}}
	for i := range l.players {
		l.players[i] = ed25519.NewKeyFromSeed(l.bytes(ed25519.SeedSize))
	}
	key, err := l.makeKeys(stream)
	if err != nil {
		return nil, err
	}
	l.Genesis = &events.Entry{Kind: events.KindGenesis, Genesis: &events.Genesis{Origin: Origin, Key: key, Beacon: l.Beacon.Chain()}}
	if err := l.Append(l.Genesis); err != nil {
		return nil, err
	}
	return l, os.WriteFile(l.PolicyFile(), []byte(l.Trust.Policy.String()), 0o600)
}

// makeKeys returns the log's verifier key.
func (l *Log) makeKeys(stream *rand.ChaCha8) (string, error) {
	private, public, err := note.GenerateKey(stream, Origin)
	if err != nil {
		return "", err
	}
	if l.Signer, err = note.NewSigner(private); err != nil {
		return "", err
	}
	if l.Witness, err = trust.NewCosigner("witness.example", ed25519.NewKeyFromSeed(l.bytes(ed25519.SeedSize))); err != nil {
		return "", err
	}
	if l.Beacon, err = devbeacon.New([32]byte(l.bytes(32)), time.UnixMilli(Start).Add(-time.Hour), 3*time.Second, nil); err != nil {
		return "", err
	}
	policy := fmt.Sprintf("log %s\nquorum none\n", public)
	if l.config.Witnessed {
		policy = fmt.Sprintf("log %s\nwitness w %s\nquorum w\n", public, l.Witness.Key())
	}
	l.Trust.Chains = []events.Hash{l.Beacon.Chain().Hash}
	l.Trust.Policy, err = trust.ParsePolicy([]byte(policy))
	return public, err
}

func (l *Log) bytes(n int) []byte {
	b := make([]byte, 0, n+8)
	for len(b) < n {
		b = binary.BigEndian.AppendUint64(b, l.random.Uint64())
	}
	return b[:n]
}

// PolicyFile returns the path of the log's policy.
func (l *Log) PolicyFile() string { return filepath.Join(l.Dir, tiles.PolicyFile) }

// Flags returns the flags with which a command trusts this log.
func (l *Log) Flags() []string {
	return []string{"--policy", l.PolicyFile(), "--chain", l.Trust.Chains[0].String()}
}

// Play seals at least so many more games, and goes on sealing until the log has
// grown by so many entries. Then it plays all open games to their ends.
func (l *Log) Play(games int, entries int64) error {
	games, entries = games+len(l.Games), entries+l.next.I
	for {
		sealing := len(l.Games) < games || l.next.I < entries
		if !sealing && len(l.ready)+len(l.waiting) == 0 {
			return l.publish()
		}
		if err := l.step(sealing); err != nil {
			return err
		}
	}
}

// Grow adds so many entries, or one more after a cheat, and leaves games open.
func (l *Log) Grow(entries int64) error {
	for entries += l.next.I; l.next.I < entries; {
		if err := l.step(true); err != nil {
			return err
		}
	}
	return l.publish()
}

// Lapse lets every open game's ttl pass, and logs its lapse. None is played on.
func (l *Log) Lapse() error {
	for _, t := range append(l.ready, l.waiting...) {
		l.next.T = max(l.next.T, t.Last().T+t.Seal().TTL*1000)
		if err := l.write(t.Step(events.KindLapse, l.next)); err != nil {
			return err
		}
	}
	l.ready, l.waiting = nil, nil
	return l.publish()
}

// Append stamps, spells and logs any entry, with no other check.
func (l *Log) Append(e *events.Entry) error {
	e.Stamp = l.next
	if err := l.write(e); err != nil {
		return err
	}
	return l.publish()
}
