// Package datadir makes and opens a ledger's data folder:
//
//	settings.json   the format version, the log's origin, key and drand chain
//	keys.json       the three secrets, readable by their owner alone
//	servers.json    hashed tokens and settings of game servers
//	signed          the newest checkpoint that the ledger has signed
//	acknowledged    how many entries the stream is known to have had
//	nats/           the embedded stream
//	outside-nats    is there once the stream has been on an outside NATS
//	log/            the published log; nothing in it is secret
//	index/          derived from the log
//	postgres/       derived from the log
//
// The first two never change. Another machine of a cluster needs a copy of them
// and nothing else.
package datadir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/mod/sumdb/note"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

// A Dir is an open data folder.
type Dir struct {
	Genesis events.Genesis
	Relays  []string // URLs of the chain's drand relays

	Signer       note.Signer
	DealerKey    [32]byte // derives the seeds that the ledger holds
	PseudonymKey [32]byte

	path string
}

// Init makes the keys and settings of a new log. It never overwrites those of
// another, and refuses a folder that holds what is left of one.
func Init(path, origin string, chain events.Chain, relays []string) (*Dir, error) {
	if err := CheckNew(path, origin); err != nil {
		return nil, err
	}
	if _, err := beacon.NewVerifier(&chain); err != nil {
		return nil, fmt.Errorf("the drand chain cannot be used: %w", err)
	}
	signer, vkey, err := note.GenerateKey(rand.Reader, origin)
	if err != nil {
		return nil, err
	}
	if err := durable.MkdirAll(path, 0o755); err != nil {
		return nil, fmt.Errorf("%w; give --data a folder that you can write to", err)
	}
	d := &Dir{path: path}
	unlock, err := d.Lock()
	if err != nil {
		return nil, err
	}
	defer unlock()
	if err := CheckNew(path, origin); err != nil { // another init may have won the lock first
		return nil, err
	}
	if err := d.write(keysFile, newKeys(signer), 0o600); err != nil {
		return nil, err
	}
	if err := d.write(settingsFile, newSettings(origin, vkey, &chain, relays), 0o644); err != nil {
		return nil, err
	}
	if d, err = Open(path); err != nil {
		return nil, err
	}
	_, err = d.SetPolicy(nil)
	return d, err
}

// CheckNew returns the error that [Init] would have with this folder and origin.
func CheckNew(path, origin string) error {
	if !events.IsOrigin(origin) {
		return fmt.Errorf("the origin %.140q cannot name a log: use up to 128 letters, digits and . _ : / -, such as dice.example.org/2027", origin)
	}
	for _, name := range []string{settingsFile, keysFile, "signed", "nats", filepath.Join("log", "checkpoint")} {
		if _, err := os.Lstat(filepath.Join(path, name)); err == nil {
			return fmt.Errorf("%s already holds a log's %s, and init never overwrites: run `rollbook serve` on it, or give --data a new folder", path, name)
		}
	}
	return nil
}

// ErrNoLog is wrapped by the error of [Open] for a folder that [Init] has not made.
var ErrNoLog = errors.New("holds no log")

// Open reads a data folder's keys and settings, and changes nothing in it.
func Open(path string) (*Dir, error) {
	d := &Dir{path: path}
	err := d.readSettings()
	if errors.Is(err, fs.ErrNotExist) {
		if _, err := os.Stat(d.Path(keysFile)); err == nil {
			return nil, fmt.Errorf("%s has keys but no %s: put that file back from your backup, or, if init was cut short, delete the folder and run it again", path, settingsFile)
		}
		return nil, fmt.Errorf("%s %w: make one with `rollbook init --data %[1]s --origin NAME`", path, ErrNoLog)
	}
	if err != nil {
		return nil, err
	}
	if err := d.readKeys(); err != nil {
		return nil, err
	}
	return d, nil
}

// Path returns the place of a file or folder in d.
func (d *Dir) Path(elem ...string) string {
	return filepath.Join(append([]string{d.path}, elem...)...)
}

// String names the folder, so that printing a Dir shows no key.
func (d *Dir) String() string { return d.path }

// OwnPolicy returns a policy as this log would publish it: `quorum none` if p is
// nil, and with this log's key if p lists no log.
func (d *Dir) OwnPolicy(p *trust.Policy) (*trust.Policy, error) {
	key, text := d.Genesis.Key, p.String()
	if !p.Admits(key) {
		return nil, fmt.Errorf("the policy lists other logs than this one: add the line `log %s`", key)
	}
	if !p.Pins(key) {
		text = "log " + key + "\n" + text
	}
	return trust.ParsePolicy([]byte(text))
}

// SetPolicy publishes the policy that the operator suggests, and returns it as [Dir.OwnPolicy] does.
func (d *Dir) SetPolicy(p *trust.Policy) (*trust.Policy, error) {
	p, err := d.OwnPolicy(p)
	if err != nil {
		return nil, err
	}
	text := p.String()
	// A ledger must be able to start on a full disk, so an unchanged file is not written.
	if old, err := os.ReadFile(d.Path("log", "policy")); err == nil && string(old) == text {
		return p, nil
	}
	if err := durable.MkdirAll(d.Path("log"), 0o755); err != nil {
		return nil, err
	}
	return p, durable.WriteFile(d.Path("log", "policy"), []byte(text), 0o644)
}
