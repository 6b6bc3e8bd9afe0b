package trust

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"iter"
	"slices"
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

const linePrefix = "— "

func cosigned(c Checkpoint, time int64) []byte {
	return fmt.Appendf(nil, "cosignature/v1\ntime %d\n%s", time, c.Text())
}

// A Claim is a line that has the form of a cosignature, true or false.
type Claim struct {
	Cosignature
	Name string // of the key
	ID   uint32 // of the key

	signature []byte
}

// Claims yields the lines of a note that have the form of a cosignature.
func Claims(lines []byte) iter.Seq[Claim] {
	return func(yield func(Claim) bool) {
		for line := range bytes.Lines(lines) {
			if claim, ok := parseClaim(line); ok && !yield(claim) {
				return
			}
		}
	}
}

func parseClaim(line []byte) (Claim, bool) {
	rest, ok := bytes.CutPrefix(line, []byte(linePrefix))
	if !ok || !bytes.HasSuffix(line, []byte("\n")) || bytes.ContainsRune(line, '\r') {
		return Claim{}, false
	}
	name, encoded, _ := bytes.Cut(rest, []byte(" "))
	sig, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil || len(sig) != cosignatureSize {
		return Claim{}, false
	}
	time := int64(binary.BigEndian.Uint64(sig[4:]))
	return Claim{Cosignature{line, time}, string(name), binary.BigEndian.Uint32(sig), sig[12:]}, time >= 0
}

// Verify returns the earliest true cosignature of c by w among lines, which may
// be c's own note or a witness's answer. A false line under w's name is passed
// over, and hides no true one.
func (w Witness) Verify(c Checkpoint, lines []byte) (earliest Cosignature, ok bool) {
	id := w.key.id()
	for claim := range Claims(lines) {
		if claim.Name != w.key.name || claim.ID != id || ok && claim.Time >= earliest.Time {
			continue
		}
		if ed25519.Verify(w.key.public[:], cosigned(c, claim.Time), claim.signature) {
			earliest, ok = claim.Cosignature, true
		}
	}
	return earliest, ok
}

// Confirms reports whether a claim is a true cosignature of c by a witness that p names.
func (p *Policy) Confirms(c Checkpoint, claim Claim) bool {
	return p != nil && slices.ContainsFunc(p.witnesses, func(w Witness) bool {
		if w.key.name != claim.Name {
			return false
		}
		_, ok := w.Verify(c, claim.Line)
		return ok
	})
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
	sig = append(sig, ed25519.Sign(s.private, cosigned(c, time))...)
	return append(base64.StdEncoding.AppendEncode([]byte(linePrefix+s.key.name+" "), sig), '\n')
}
