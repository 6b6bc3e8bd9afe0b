package trust

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rollbook/rollbook/events/dice"
)

// The signature types of signed-note that rollbook uses.
const (
	typeLog     = 0x01
	typeWitness = 0x04
)

// A key is a parsed verifier key.
type key struct {
	name   string
	kind   byte
	public [ed25519.PublicKeySize]byte
}

// id returns SHA-256(name ‖ 0x0A ‖ type ‖ public key)[:4].
func (k key) id() uint32 {
	sum := sha256.Sum256(append(append([]byte(k.name), '\n', k.kind), k.public[:]...))
	return binary.BigEndian.Uint32(sum[:])
}

func (k key) String() string {
	return fmt.Sprintf("%s+%08x+%s", k.name, k.id(), base64.StdEncoding.EncodeToString(append([]byte{k.kind}, k.public[:]...)))
}

func validName(name string) bool {
	return name != "" && utf8.ValidString(name) &&
		!strings.ContainsFunc(name, func(r rune) bool { return r == '+' || r < ' ' || unicode.IsSpace(r) })
}

// parseKey reads a vkey of one signature type. Its errors never quote it, since
// it may be a private key that was given by mistake.
func parseKey(vkey string, kind byte) (key, error) {
	if strings.HasPrefix(vkey, "PRIVATE+KEY+") {
		return key{}, errors.New("this is a private key; give the public one, NAME+ID+KEY")
	}
	name, rest, _ := strings.Cut(vkey, "+")
	_, encoded, _ := strings.Cut(rest, "+")
	material, err := base64.StdEncoding.DecodeString(encoded)
	switch {
	case err != nil || len(material) == 0 || !validName(name):
		return key{}, errors.New("expected a verifier key, NAME+ID+KEY")
	case material[0] != kind:
		return key{}, fmt.Errorf("the key has the signature type %d; a log's has %d and a witness's has %d, both Ed25519",
			material[0], typeLog, typeWitness)
	case !dice.ValidKey(material[1:]):
		return key{}, errors.New("the key is not a valid Ed25519 public key")
	}
	k := key{name, kind, [ed25519.PublicKeySize]byte(material[1:])}
	if k.String() != vkey {
		return key{}, errors.New("the key's id does not fit its name and its bytes; copy the whole key again")
	}
	return k, nil
}
