package trust

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
)

// A Witness is a cosigner that a policy names.
type Witness struct {
	Name string // in the policy; its key has a name of its own
	Key  string // its verifier key
	URL  string // "" if the policy gives none

	key key
}

// A Cosignature is a witness's statement that, at a time, a checkpoint was the
// newest that it had seen of a log that only grew.
type Cosignature struct {
	Line []byte // the signature line, with its newline
	Time int64  // Unix seconds
}

// cosignatureSize counts a key id, a time and a signature.
const cosignatureSize = 4 + 8 + ed25519.SignatureSize

func (k key) linePrefix() []byte { return []byte("— " + k.name + " ") }

func cosigned(c Checkpoint, time uint64) []byte {
	return fmt.Appendf(nil, "cosignature/v1\ntime %d\n%s", time, c.Text())
}

// Verify returns the earliest true cosignature of c by w among lines, which may
// be c's own note or a witness's answer. A false line under w's name is passed
// over, and hides no true one.
func (w Witness) Verify(c Checkpoint, lines []byte) (earliest Cosignature, ok bool) {
	prefix, id := w.key.linePrefix(), w.key.id()
	for line := range bytes.Lines(lines) {
		encoded, named := bytes.CutPrefix(line, prefix)
		if !named || !bytes.HasSuffix(line, []byte("\n")) || bytes.ContainsRune(line, '\r') {
			continue
		}
		sig, err := base64.StdEncoding.AppendDecode(nil, encoded)
		if err != nil || len(sig) != cosignatureSize || binary.BigEndian.Uint32(sig) != id {
			continue
		}
		time := binary.BigEndian.Uint64(sig[4:])
		if time > math.MaxInt64 || ok && int64(time) >= earliest.Time {
			continue
		}
		if ed25519.Verify(w.key.public[:], cosigned(c, time), sig[12:]) {
			earliest, ok = Cosignature{line, int64(time)}, true
		}
	}
	return earliest, ok
}

// A Cosigner holds a witness's private key.
type Cosigner struct {
	key     key
	private ed25519.PrivateKey
}

// NewCosigner returns the cosigner with a name and a private key.
func NewCosigner(name string, private ed25519.PrivateKey) (*Cosigner, error) {
	if !validName(name) {
		return nil, fmt.Errorf("%q cannot name a witness: expected text with no space and no +", name)
	}
	return &Cosigner{key{name, typeWitness, [ed25519.PublicKeySize]byte(private[ed25519.SeedSize:])}, private}, nil
}

// Key returns the cosigner's verifier key, for a policy.
func (s *Cosigner) Key() string { return s.key.String() }

// Cosign returns the line that cosigns c at a time in Unix seconds.
func (s *Cosigner) Cosign(c Checkpoint, time int64) []byte {
	sig := binary.BigEndian.AppendUint32(nil, s.key.id())
	sig = binary.BigEndian.AppendUint64(sig, uint64(time))
	sig = append(sig, ed25519.Sign(s.private, cosigned(c, uint64(time)))...)
	return append(base64.StdEncoding.AppendEncode(s.key.linePrefix(), sig), '\n')
}
