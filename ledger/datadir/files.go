package datadir

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/note"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

// Format is the version of the data folder that this program writes, and the newest that it opens.
const Format = 1

const (
	settingsFile = "settings.json"
	keysFile     = "keys.json"
)

type settings struct {
	Format int    `json:"format"`
	Origin string `json:"origin"`
	Key    string `json:"key"`
	Beacon struct {
		Chain   events.Hash `json:"chain"`
		Key     events.Hex  `json:"key"`
		Genesis int64       `json:"genesis"`
		Period  int64       `json:"period"`
		Group   events.Hash `json:"group"`
		ID      string      `json:"id"`
	} `json:"beacon"`
	Relays []string `json:"relays"`
}

func newSettings(origin, vkey string, c *events.Chain, relays []string) settings {
	s := settings{Format: Format, Origin: origin, Key: vkey, Relays: relays}
	b := &s.Beacon
	b.Chain, b.Key, b.Genesis, b.Period, b.Group, b.ID = c.Hash, c.Key[:], c.Genesis, c.Period, c.Group, c.ID
	return s
}

func (d *Dir) readSettings() error {
	text, err := d.ReadFile(settingsFile)
	if err != nil {
		return err
	}
	// A later format may have changed every other key.
	var head struct {
		Format int `json:"format"`
	}
	if json.Unmarshal(text, &head) == nil && head.Format > Format {
		return fmt.Errorf("%s has format %d, and this rollbook knows up to %d: upgrade rollbook; the folder is untouched", d, head.Format, Format)
	}
	var s settings
	if err := json.Unmarshal(text, &s, json.RejectUnknownMembers(true)); err != nil {
		return d.damaged(settingsFile, err.Error())
	}
	b := &s.Beacon
	chain := events.Chain{Hash: b.Chain, Genesis: b.Genesis, Period: b.Period, Group: b.Group, ID: b.ID}
	copy(chain.Key[:], b.Key)
	if s.Format != Format || beacon.Hash(&chain) != chain.Hash {
		return d.damaged(settingsFile, "its format or its drand chain is not as init wrote it")
	}
	d.Genesis, d.Relays = events.Genesis{Origin: s.Origin, Key: s.Key, Beacon: chain}, s.Relays
	return nil
}

type keys struct {
	Signer    string      `json:"signer"`
	Dealer    events.Hash `json:"dealer"`
	Pseudonym events.Hash `json:"pseudonym"`
	// Check shows a flipped bit in the dealer's key, which would otherwise come
	// to light only as seeds that do not open their commitments.
	Check events.Hash `json:"check"`
}

func newKeys(signer string) keys {
	k := keys{Signer: signer}
	rand.Read(k.Dealer[:])
	rand.Read(k.Pseudonym[:])
	k.Check = k.sum()
	return k
}

func (k *keys) sum() events.Hash {
	return events.LeafHash(fmt.Append(nil, k.Signer, k.Dealer, k.Pseudonym))
}

func (d *Dir) readKeys() error {
	path := d.Path(keysFile)
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is missing: put it back from your backup; without it this log cannot go on", path)
	}
	// Windows has access lists in place of modes.
	if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
		return fmt.Errorf("others can get at the keys (mode %04o): run `chmod 600 %s`", info.Mode().Perm(), path)
	}
	text, err := d.ReadFile(keysFile)
	if err != nil {
		return fmt.Errorf("%w; run rollbook as the user who owns the folder", err)
	}
	var k keys
	if json.Unmarshal(text, &k) != nil || k.Check != k.sum() { // the decoder's error could quote a key
		return d.damaged(keysFile, "it is not as init wrote it")
	}
	d.DealerKey, d.PseudonymKey = k.Dealer, k.Pseudonym
	if d.Signer, err = note.NewSigner(k.Signer); err != nil || !d.signsAsGenesis() {
		return fmt.Errorf("%s is not the key of the log in %s: put both back from one backup", path, settingsFile)
	}
	return nil
}

func (d *Dir) signsAsGenesis() bool {
	probe := []byte("is this the key of the log?")
	verifier, err := note.NewVerifier(d.Genesis.Key)
	if err != nil || verifier.Name() != d.Genesis.Origin {
		return false
	}
	signature, err := d.Signer.Sign(probe)
	return err == nil && verifier.Verify(probe, signature)
}

func (d *Dir) damaged(name, why string) error {
	return fmt.Errorf("%s is damaged (%s): put it back from your backup", d.Path(name), why)
}

// ReadFile returns a text file of d in UTF-8, however an editor has saved it.
func (d *Dir) ReadFile(name string) ([]byte, error) {
	text, err := os.ReadFile(d.Path(name))
	if err != nil {
		return nil, err
	}
	text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	return text, err
}

func (d *Dir) write(name string, value any, mode fs.FileMode) error {
	text, err := json.Marshal(value, jsontext.WithIndent("  "))
	if err != nil {
		return err
	}
	return durable.WriteFile(d.Path(name), append(text, '\n'), mode)
}

// Is reports whether a folder has the keys and the settings of a ledger, sound or not.
func Is(path string) bool {
	for _, name := range []string{keysFile, settingsFile} {
		if _, err := os.Stat(filepath.Join(path, name)); err != nil {
			return false
		}
	}
	return true
}
