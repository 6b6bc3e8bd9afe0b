package pages_test

import (
	"bytes"
	"cmp"
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"testing"

	"filippo.io/edwards25519"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
)

// withNoNonce makes a cosignature again with the identity as its R, and so S = k·a.
func withNoNonce(t *testing.T, key ed25519.PrivateKey, c trust.Checkpoint, line string) string {
	words := strings.Fields(line)
	sig, err := base64.StdEncoding.DecodeString(words[2])
	testenv.Check(t, err)
	r, expanded := edwards25519.NewIdentityPoint().Bytes(), sha512.Sum512(key.Seed())
	digest := sha512.Sum512(slices.Concat(r, key[ed25519.SeedSize:], []byte("cosignature/v1\ntime 1\n"+c.Text())))
	a, err := new(edwards25519.Scalar).SetBytesWithClamping(expanded[:32])
	testenv.Check(t, err)
	k, err := new(edwards25519.Scalar).SetUniformBytes(digest[:])
	testenv.Check(t, err)
	return fmt.Sprintf("— %s %s\n", words[1], base64.StdEncoding.EncodeToString(slices.Concat(sig[:12], r, k.Multiply(k, a).Bytes())))
}

// outcomeInGo is what the browser must show for a record and a policy.
func outcomeInGo(record, policy string, chains []events.Hash) outcome {
	r, unreadable := verify.ParseRecord([]byte(record))
	p, invalid := trust.ParsePolicy([]byte(policy))
	if unreadable != nil || invalid != nil {
		return outcome{Verdict: "unreadable"}
	}
	result := verify.Check(r, trust.Trust{Policy: p, Chains: chains}).JSON()
	return outcome{string(result.Verdict), result.Grade.String(), string(result.Fault)}
}

func TestBrowserAgreesWithGoOnProofsAndPolicies(t *testing.T) {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 1, Rules: events.RulesDice, Rolls: 2}), nil)
	sound, err := verify.ParseRecord([]byte(s.get(fmt.Sprintf("/v1/games/%d/record", s.Games[0])).body))
	testenv.Check(t, err)
	key := ed25519.NewKeyFromSeed(make([]byte, ed25519.SeedSize))
	witness, err := trust.NewCosigner("w.example", key)
	testenv.Check(t, err)
	c := s.Checkpoint
	signed := func(size int64) string {
		other, err := trust.Sign(s.Signer, size, c.Root)
		testenv.Check(t, err)
		return string(other.Note)
	}
	note, cosigned, stranger := string(c.Note), string(witness.Cosign(c, 1)), "— other.example AAAAAAAA\n"
	_, falseLine, _ := strings.Cut(signed(c.Size+1), "\n\n")
	spareBits := []byte(cosigned)
	spareBits[len(cosigned)-len("A==\n")]++
	defined := "witness w " + witness.Key() + "\n"
	var groups strings.Builder
	for i := range 1024 {
		fmt.Fprintf(&groups, "group %d any %d\n", i+1, i)
	}

	verified, unproven, unreadable := outcome{"verified", "asserted", ""}, outcome{"unproven", "asserted", ""}, outcome{Verdict: "unreadable"}
	badNote, badProof := outcome{"failed", "asserted", "checkpoint"}, outcome{"failed", "asserted", "proof"}
	b := openOffline(t)
	b.enter("#chain", s.Trust.Chains[0].String())
	for name, row := range map[string]struct {
		note, extra, precedence, policy string
		want                            outcome
	}{
		"as it is":                       {want: verified},
		"no cosignature":                 {note: note, want: unproven},
		"spare bits in base64":           {note: note + string(spareBits), want: verified},
		"no padding":                     {note: note + strings.Replace(cosigned, "==", "", 1), want: badNote},
		"too much padding":               {note: note + cosigned + "— other.example AAAAAAAAA===\n", want: badNote},
		"an R of small order":            {note: note + withNoNonce(t, key, c, cosigned), want: verified},
		"a time past 2^63":               {note: note + string(witness.Cosign(c, -1)), want: unproven},
		"a false line of the log, last":  {note: note + cosigned + falseLine, want: verified},
		"a false line of the log, first": {note: strings.Replace(note, "—", falseLine+"—", 1), want: badNote},
		"100 lines":                      {note: note + strings.Repeat(stranger, 98) + cosigned, want: verified},
		"101 lines":                      {note: note + strings.Repeat(stranger, 99) + cosigned, want: badNote},
		"a long line":                    {note: note + cosigned + "— other.example " + strings.Repeat("A", 1<<16) + "\n", want: verified},
		"an empty line at the end":       {note: note + cosigned + "\n", want: badNote},
		"the largest size":               {note: signed(1 << 53), want: badProof},
		"a size past it":                 {note: signed(1<<53 + 1), want: badNote},
		"the longest extra":              {extra: "extra " + strings.Repeat("A", 65528) + "\n", want: verified},
		"a longer extra":                 {extra: "extra " + strings.Repeat("A", 65532) + "\n", want: badProof},
		"null for a proof":               {precedence: "null", want: unreadable},
		"an empty proof":                 {precedence: `""`, want: badProof},
		"a nested quorum":                {policy: defined + "group a 01 w\ngroup b all a\nquorum b", want: verified},
		"a member of two groups":         {policy: defined + "group a any w\ngroup b any w\nquorum b", want: unreadable},
		"a line behind a lone CR":        {policy: "# a comment\rquorum none", want: unreadable},
		"too many definitions":           {policy: "witness 0 " + witness.Key() + "\n" + groups.String() + "quorum 1024", want: unreadable},
	} {
		edited, edit := *sound, strings.NewReplacer(note, cmp.Or(row.note, note+cosigned), "index ", row.extra+"index ")
		edited.GenesisProof, edited.Proof = edit.Replace(sound.GenesisProof), edit.Replace(sound.Proof)
		text, err := edited.MarshalJSON()
		testenv.Check(t, err)
		record := string(bytes.Replace(text, []byte(`"precedence":[`), []byte(`"precedence":[`+row.precedence), 1))
		policy := cmp.Or(row.policy, defined+"quorum w")
		b.enter("#record-text", "")
		// A field of text would turn a lone CR into a newline.
		eval[bool](b, `const dataTransfer = new DataTransfer(); dataTransfer.items.add(new File([%s], "policy"));
			$("#policy").files = dataTransfer.files; $("#policy").dispatchEvent(new Event("change"))`, quoted(t, policy))
		b.enter("#record-text", record)
		if inGo, inBrowser := outcomeInGo(record, policy, s.Trust.Chains), b.outcome(); inGo != row.want || inBrowser != row.want {
			t.Errorf("%s: Go has %+v and the browser %+v, want %+v", name, inGo, inBrowser, row.want)
		}
	}
}
