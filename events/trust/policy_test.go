package trust_test

import (
	"bytes"
	"crypto/ed25519"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
)

func cosigner(name string, seed byte) *trust.Cosigner {
	return must(trust.NewCosigner(name, ed25519.NewKeyFromSeed(bytes.Repeat([]byte{seed}, ed25519.SeedSize))))
}

var (
	cosigners = []*trust.Cosigner{cosigner("a.example", 0), cosigner("b.example", 1), cosigner("c.example", 2), cosigner("d.example", 3)}
	witnesses = fmt.Sprintf("witness a %s https://a.example\nwitness b %s\nwitness c %s\nwitness d %s\n",
		cosigners[0].Key(), cosigners[1].Key(), cosigners[2].Key(), cosigners[3].Key())
	nested = "# two of three, and d\nlog " + logKey + "\n" + witnesses + "group most 2 a b c\ngroup top all most d\nquorum top\n"
)

// Each witness is absent, early or late, and the quorum's time must be the first
// at which the cosignatures made so far are enough.
func TestQuorumIsMetByTheEarliestTime(t *testing.T) {
	policy := must(trust.ParsePolicy([]byte(nested)))
	for combination := range 81 {
		c, times := checkpoint, [4]int64{}
		for i, rest := 0, combination; i < len(times); i, rest = i+1, rest/3 {
			if times[i] = []int64{trust.Never, int64(10 + i), int64(20 - i)}[rest%3]; times[i] != trust.Never {
				c = c.With(cosigners[i].Cosign(c, times[i]))
			}
		}
		want := int64(trust.Never)
		for now := int64(20); now >= 10; now-- {
			a, b, c, d := times[0] <= now, times[1] <= now, times[2] <= now, times[3] <= now
			if (a && b || a && c || b && c) && d {
				want = now
			}
		}
		enough := policy.Suffice(func(w trust.Witness) bool { return times[w.Name[0]-'a'] != trust.Never })
		if met, by := policy.Quorum(c); by != want || met != (want != trust.Never) || enough != met {
			t.Errorf("%v: met %v by %d, suffice %v; expected %d", times, met, by, enough, want)
		}
	}
}

func TestFalseAndRepeatedLines(t *testing.T) {
	policy := must(trust.ParsePolicy([]byte(witnesses + "group two 2 a b c\nquorum two\n")))
	a := func(time int64) []byte { return cosigners[0].Cosign(checkpoint, time) }
	b := cosigners[1].Cosign(checkpoint, 3)
	ofAnotherTree := cosigners[0].Cosign(must(trust.Sign(logSigner, 7, events.Hash{8})), 1)
	for name, c := range map[string]struct {
		lines [][]byte
		by    int64
	}{
		"one witness counts once":         {[][]byte{a(1), a(2), a(1)}, trust.Never},
		"its earliest line counts":        {[][]byte{a(9), a(4), a(7), b}, 4},
		"a false line does not count":     {[][]byte{ofAnotherTree, b}, trust.Never},
		"a false line hides no true one":  {[][]byte{ofAnotherTree, a(5), b}, 5},
		"a time past 2^63 does not count": {[][]byte{a(-1), b}, trust.Never},
		"another key under a's name":      {[][]byte{cosigner("a.example", 9).Cosign(checkpoint, 1), b}, trust.Never},
	} {
		opened, err := theLog.Open(checkpoint.With(c.lines...).Note)
		if _, by := policy.Quorum(opened); err != nil || by != c.by {
			t.Errorf("%s: by %d, %v; expected %d", name, by, err, c.by)
		}
	}
}

func TestNoPolicyAndNoQuorum(t *testing.T) {
	for _, p := range []*trust.Policy{nil, must(trust.ParsePolicy([]byte(witnesses + "quorum none")))} {
		met, by := p.Quorum(checkpoint.With(cosigners[0].Cosign(checkpoint, 1)))
		if !met || by != trust.Never || p.Pins(logKey) || !p.Admits(logKey) || p.NeedsWitnesses() {
			t.Errorf("%q: met %v by %d", p, met, by)
		}
	}
}

func TestRuleChangesWithTheQuorumAlone(t *testing.T) {
	rule := must(trust.ParsePolicy([]byte(nested))).Rule()
	for _, c := range []struct {
		old, with string
		same      bool
	}{
		{"# two of three", "# most", true},
		{"https://a.example", "https://moved.example", true},
		{"most", "many", true},
		{"2 a b c", "2 c a b", true},
		{"top all", "top 2", true},
		{"2 a b c", "1 a b c", false},
		{"2 a b c", "2 a b", false},
		{"quorum top", "quorum most", false},
		{cosigners[3].Key(), cosigner("d.example", 9).Key(), false},
	} {
		edited := must(trust.ParsePolicy([]byte(strings.ReplaceAll(nested, c.old, c.with))))
		if same := edited.Rule() == rule; same != c.same {
			t.Errorf("with %q for %q, the rule is %s", c.with, c.old, edited.Rule())
		}
	}
}

func TestPolicyAsEditorsSaveIt(t *testing.T) {
	windows := strings.ReplaceAll(nested, "\n", "\r\n")
	for name, text := range map[string]string{
		"CRLF":             windows,
		"byte order mark":  "\ufeff" + nested,
		"UTF-16":           must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)),
		"no final newline": strings.TrimSpace(nested),
		"tabs and spaces":  strings.NewReplacer(" ", " \t", "\n", " \n\n\t").Replace(nested),
		"Latin-1 comment":  "# caf\xe9\n" + nested,
	} {
		p, err := trust.ParsePolicy([]byte(text))
		if err != nil || !p.Pins(logKey) || len(p.Witnesses()) != 4 || p.Witnesses()[0].URL != "https://a.example" || !p.NeedsWitnesses() {
			t.Errorf("%s: %q, %v", name, p, err)
		}
	}
}

func TestInvalidPolicies(t *testing.T) {
	var deep strings.Builder
	deep.WriteString(witnesses + "group g0 any a\n")
	for i := range 2000 {
		fmt.Fprintf(&deep, "group g%d any g%d\n", i+1, i)
	}
	for _, c := range []struct{ text, want string }{
		{"", "needs a line"},
		{"quorum none\nquorum none\n", "line 2: a policy has only one"},
		{"quorum a\n" + witnesses, "no earlier line"},
		{"quorum none # why\n", "expected quorum NAME"},
		{"Quorum none\n", "expected log, witness"},
		{"q\x00u\x00", "control character"},
		{"log " + logKey + "\nlog " + logKey + "\n", "same public key"},
		{"log " + logPrivate + "\n", "private key"},
		{"log x" + logKey + "\n", "does not fit"},
		{"log " + cosigners[0].Key() + "\n", "signature type 4"},
		{"witness w " + logKey + "\n", "signature type 1"},
		{"witness " + cosigners[0].Key() + "\n", "expected witness NAME KEY"},
		{"witness none " + cosigners[0].Key() + "\n", "is taken"},
		{witnesses + "witness e " + cosigner("e.example", 0).Key() + "\n", "same public key"},
		{witnesses + "group a any b\n", "is taken"},
		{witnesses + "group g 2 a a\n", "only once"},
		{witnesses + "group g any a\ngroup h any a\n", "only once"},
		{witnesses + "group g any none\n", "no earlier line"},
		{witnesses + "group g any g\n", "no earlier line"},
		{witnesses + "group g 0 a b\n", "from 1 to 2"},
		{witnesses + "group g 3 a b\n", "from 1 to 2"},
		{witnesses + "group g all\n", "expected group"},
		{deep.String(), "at most 1024"},
		{strings.Repeat("#", trust.MaxPolicySize+1), "at most 1048576"},
	} {
		_, err := trust.ParsePolicy([]byte(c.text))
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), logPrivate[len(logPrivate)-20:]) {
			t.Errorf("%.80q: expected %q, got %v", c.text, c.want, err)
		}
	}
}

func FuzzParsePolicy(f *testing.F) {
	f.Add([]byte(nested))
	f.Add([]byte("\ufeffquorum none\r\n"))
	f.Fuzz(func(t *testing.T, text []byte) {
		p, err := trust.ParsePolicy(text)
		if err != nil {
			if strings.ContainsAny(err.Error(), "\r\n") {
				t.Fatalf("an error of several lines: %q", err)
			}
			return
		}
		if met, _ := p.Quorum(checkpoint); met == p.NeedsWitnesses() || !p.Suffice(func(trust.Witness) bool { return true }) {
			t.Fatal("a quorum must need some witness, and be met by all of them")
		}
		if again, err := trust.ParsePolicy([]byte(p.String())); err != nil || again.String() != p.String() {
			t.Fatalf("its text reads as %q, %v", again, err)
		}
	})
}
