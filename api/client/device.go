package client

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/beacon"
)

// DeviceConfig is what an app brings. Only Store is needed.
type DeviceConfig struct {
	// Store keeps each game across a reload. Use one for each site.
	Store Store
	// Report is called with each new finding, on any goroutine.
	Report func(*Table, *Finding)
	// Chain is the drand chain that the app trusts. The default is quicknet.
	// It belongs in the app: one that the game server sends proves nothing.
	Chain *events.Chain
	// Now replaces the device's clock.
	Now func() time.Time
}

// A Device is a player's phone or computer. It is safe for concurrent use.
type Device struct {
	config   DeviceConfig
	verifier *beacon.Verifier
	verified *lru.Cache[beacon.Beacon, bool]
}

// NewDevice returns a device. It uses no network.
func NewDevice(config DeviceConfig) (*Device, error) {
	if config.Store == nil {
		return nil, errors.New("a device needs a Store, such as a FolderStore, or a reload would let the server ask for a second value")
	}
	if config.Chain == nil {
		config.Chain = new(beacon.Quicknet())
	}
	if config.Now == nil {
		config.Now = time.Now
	}
	verifier, err := beacon.NewVerifier(config.Chain)
	if err != nil {
		return nil, err
	}
	verified, err := lru.New[beacon.Beacon, bool](roundsKept)
	return &Device{config, verifier, verified}, err
}

// Sit takes a seat in the game that the player has agreed to, or returns to it
// after a reload. The key signs the seat's values, and the seal must have its
// public half; with a nil key they are unsigned.
func (d *Device) Sit(terms Terms, seat events.Seat, key ed25519.PrivateKey) (*Table, error) {
	switch {
	case seat != 0 && seat != 1:
		return nil, fmt.Errorf("a seat is 0 or 1, not %d", seat)
	case key != nil && len(key) != ed25519.PrivateKeySize:
		return nil, fmt.Errorf("an Ed25519 private key has %d bytes, not %d", ed25519.PrivateKeySize, len(key))
	}
	t := &Table{device: d, terms: terms, seat: seat, key: key, sent: map[step]*events.Command{}}
	t.idle.L = &t.mu
	t.journal = journal{store: d.config.Store, name: fmt.Sprintf("%s/%d/%d", terms.Match, terms.Number, seat)}
	t.mu.Lock()
	defer t.release()
	if err := t.restore(); err != nil {
		return nil, fmt.Errorf("game %d of match %s: its saved state: %w", terms.Number, terms.Match, err)
	}
	return t, nil
}

func (d *Device) verify(b beacon.Beacon) bool {
	ok, known := d.verified.Get(b)
	if !known {
		ok = d.verifier.Verify(b)
		d.verified.Add(b, ok)
	}
	return ok
}
