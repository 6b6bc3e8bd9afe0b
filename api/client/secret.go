package client

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/rollbook/rollbook/events"
)

// A Secret is the key from which a game server derives the seeds that it holds,
// so that it stores none and a restart loses none. Whoever has it knows the dice.
// Printing or logging one shows no bytes: only [Secret.Hex] does.
type Secret [32]byte

// NewSecret returns a random secret.
func NewSecret() *Secret {
	s := new(Secret)
	_, _ = rand.Read(s[:]) // never fails
	return s
}

// ParseSecret reads 64 hex digits, as from [Secret.Hex] or "openssl rand -hex 32".
func ParseSecret(text string) (*Secret, error) {
	var h events.Hash
	if err := h.UnmarshalText([]byte(strings.ToLower(strings.TrimSpace(text)))); err != nil {
		return nil, fmt.Errorf("the secret: %w", err)
	}
	return (*Secret)(&h), nil
}

// Hex spells s for storage.
func (s *Secret) Hex() string { return events.Hash(*s).String() }

const hiddenSecret = "(secret)"

// Format hides the secret from every verb of package fmt.
func (Secret) Format(f fmt.State, _ rune) { _, _ = io.WriteString(f, hiddenSecret) }

// LogValue hides the secret from package slog.
func (Secret) LogValue() slog.Value { return slog.StringValue(hiddenSecret) }

// Seed returns the seed of the draw that gives a game's roll n; a sealed game has
// one draw, with n = 1. It is HMAC-SHA256 under the secret of the text
//
//	rollbook/v1 seed <leaf hash of the genesis, in hex> <server> <match> <number> <n>
//
// With the genesis in it, a seed shown in a test log gives away none in another.
func (s *Secret) Seed(genesis events.Hash, server, match string, number int64, n int) events.Seed {
	mac := hmac.New(sha256.New, s[:])
	_, _ = fmt.Fprintf(mac, "rollbook/v1 seed %x %s %s %d %d", genesis[:], server, match, number, n)
	return events.Seed(mac.Sum(nil))
}
