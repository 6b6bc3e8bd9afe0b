package verify_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
)

// conformance returns the record of a conformance case, and the trust of its policy.
func conformance(name string) (string, trust.Trust) {
	dir := filepath.Join("..", "..", "testdata", "conformance", name)
	policy := testenv.Must(trust.ParsePolicy(testenv.Must(os.ReadFile(filepath.Join(dir, "policy")))))
	return string(testenv.Must(os.ReadFile(filepath.Join(dir, "record.json")))), trust.Trust{Policy: policy}
}

func replaced(t *testing.T, text, old, with string) string {
	t.Helper()
	if !strings.Contains(text, old) {
		t.Fatalf("the record has no %q", old)
	}
	return strings.Replace(text, old, with, 1)
}

func TestRecordAsToolsSaveIt(t *testing.T) {
	text, trusted := conformance("sealed-witnessed")
	indented := jsontext.Value(text)
	if err := indented.Canonicalize(jsontext.WithIndent("\t")); err != nil {
		t.Fatal(err)
	}
	for name, saved := range map[string]string{
		"spelled by rollbook": string(testenv.Must(testenv.Must(verify.ParseRecord([]byte(text))).MarshalJSON())),
		"sorted and indented": string(indented),
		"UTF-16 with CRLF":    testenv.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))),
		"with escapes":        strings.NewReplacer("/", `\/`, "—", `\u2014`, `"kind"`, `"\u006bind"`).Replace(text),
		"numbers as floats":   replaced(t, text, `"t":1784792064008`, `"t":1.784792064008e12`),
		"between blank lines": "\n\n" + text + "\n\n",
		"with other keys":     replaced(t, text, "{", `{"note":{"a":1,"a":null},"Entries":[],`),
	} {
		record, err := verify.ParseRecord([]byte(saved))
		if err != nil {
			t.Errorf("%s: %v", name, err)
		} else if r := verify.Check(record, trusted); r.Verdict != verify.Verified || r.Grade != verify.Proven {
			t.Errorf("%s: %s, %s, %v", name, r.Verdict, r.Grade, r.Fault)
		}
	}
}

func TestTextThatIsNoRecord(t *testing.T) {
	text, _ := conformance("sealed")
	for _, c := range []struct{ text, want string }{
		{"", "not a JSON object"},
		{"[" + text + "]", "not a JSON object"},
		{text[:len(text)/2], "cut short"},
		{text + text, "only one"},
		{`{"entries":[]}`, "no key format"},
		{replaced(t, text, "rollbook/v1", "rollbook/v2"), `"rollbook/v2 record"`},
		{replaced(t, text, `"precedence"`, `"other"`), "lacks its key precedence"},
		{replaced(t, text, `"proof":`, `"proof":null,"other":`), "lacks its key proof"},
		{replaced(t, text, `"genesis":`, `"genesis":5,"other":`), "genesis must be an object"},
		{replaced(t, text, `"genesis":`, `"genesis":[],"other":`), "genesis must be an object"},
		{replaced(t, text, `"proof":`, `"proof":1,"other":`), "must be strings"},
		{replaced(t, text, `"precedence":`, `"precedence":[null],"other":`), "must be a string"},
		{replaced(t, text, `"entries":`, `"entries":[],"entries":`), "comes twice"},
		{replaced(t, text, `"entries":`, `"entries":{},"other":`), "expected an array"},
		{replaced(t, text, `"kind":"seal"`, `“kind”:"seal"`), "line 3 is not JSON"},
		{replaced(t, text, `"entries":[`, `"entries":[`+strings.Repeat("0,", verify.MaxRecordItems)), "at most 100000"},
		{`{"entries":` + strings.Repeat("[", 1<<20), "depth"},
	} {
		if _, err := verify.ParseRecord([]byte(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: expected %q, got %v", c.text, c.want, err)
		}
	}
	if _, err := verify.ParseRecord(make([]byte, verify.MaxRecordSize+1)); err == nil || !strings.Contains(err.Error(), "128 MiB") {
		t.Errorf("a record past the limit: %v", err)
	}
}

func TestOddEntriesAreTheCopysFault(t *testing.T) {
	text, trusted := conformance("sealed")
	for name, edited := range map[string]string{
		"no entries":       replaced(t, text, `"entries":`, `"entries":[],"other":`),
		"a number":         replaced(t, text, `"entries":[`, `"entries":[7,`),
		"null":             replaced(t, text, `"entries":[`, `"entries":[null,`),
		"dice given twice": replaced(t, text, `"dice":[`, `"dice":[6,6],"dice":[`),
		"another key":      replaced(t, text, `"dice":[`, `"note":"","dice":[`),
		"deep objects":     replaced(t, text, `"dice":[`, `"note":`+strings.Repeat(`{"b":1,"a":`, 5000)+"1"+strings.Repeat("}", 5000)+`,"dice":[`),
		"an empty genesis": replaced(t, text, `"genesis":`, `"genesis":{},"other":`),
	} {
		r := verify.Check(testenv.Must(verify.ParseRecord([]byte(edited))), trusted)
		if r.Verdict != verify.Failed || r.Fault.Code != events.CodeProof || r.Game != nil || !strings.Contains(r.Explain(), "blames nobody") {
			t.Errorf("%s: %s, %v", name, r.Verdict, r.Fault)
		}
	}
}

// checkEdit holds what no edit of an honest record may do: blame the game, or pass with other entries.
func checkEdit(t *testing.T, edited []byte, original []*events.Entry, trusted trust.Trust) {
	t.Helper()
	record, err := verify.ParseRecord(edited)
	if err != nil {
		return
	}
	r := verify.Check(record, trusted)
	if r.Explain() == "" || (r.Verdict == verify.Failed) != (r.Fault != nil) {
		t.Fatalf("%s with the fault %v", r.Verdict, r.Fault)
	}
	if r.Game == nil {
		return
	}
	same := slices.EqualFunc(testenv.Must(record.Parse()), original, func(a, b *events.Entry) bool { return bytes.Equal(a.Raw, b.Raw) })
	if r.Verdict == verify.Failed || !same {
		t.Fatalf("an edited copy is %s (%v):\n%s", r.Verdict, r.Fault, edited)
	}
}

func TestNoEditFramesALedgerOrPasses(t *testing.T) {
	text, trusted := conformance("sealed-witnessed")
	original := testenv.Must(testenv.Must(verify.ParseRecord([]byte(text))).Parse())
	for i := 0; i < len(text); i += testenv.Size(7, 1) {
		edited := []byte(text)
		edited[i] ^= 1
		checkEdit(t, edited, original, trusted)
	}
}

func FuzzRecord(f *testing.F) {
	text, trusted := conformance("sealed-witnessed")
	original := testenv.Must(testenv.Must(verify.ParseRecord([]byte(text))).Parse())
	f.Add([]byte(text))
	f.Add([]byte(`{"format":"rollbook/v1 record","genesis":{},"genesis_proof":"","entries":[{}],"proof":"","precedence":[""]}`))
	f.Fuzz(func(t *testing.T, edited []byte) { checkEdit(t, edited, original, trusted) })
}

func TestJudgeNeedsNoProofs(t *testing.T) {
	text, trusted := conformance("sealed-signed")
	record := testenv.Must(verify.ParseRecord([]byte(text)))
	entries, judge := testenv.Must(record.Parse()), testenv.Must(verify.NewJudge(testenv.Must(events.Parse(record.Genesis)), trusted))
	for n := 1; n < len(entries); n++ {
		if r := judge.Game(entries[:n]); r.Verdict != verify.Open || r.Grade != verify.Asserted {
			t.Errorf("the first %d entries: %s, %s", n, r.Verdict, r.Grade)
		}
	}
	if r := judge.Game(entries); r.Verdict != verify.Verified || r.Grade != verify.Signed {
		t.Errorf("the whole game: %s, %s", r.Verdict, r.Grade)
	}
	early := *entries[2]
	early.T = entries[1].T - 1
	for code, line := range map[events.Code][]*events.Entry{
		events.CodeOrphan: nil,
		events.CodeChain:  {entries[0], entries[1], &early},
		events.CodeLink:   {entries[0], entries[2]},
	} {
		if r := judge.Game(line); r.Verdict != verify.Failed || r.Fault.Code != code {
			t.Errorf("expected %s, got %s, %v", code, r.Verdict, r.Fault)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, name := range []string{"sealed", "backgammon-live", "backgammon-correspondence"} {
		text, trusted := conformance(name)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if r := verify.Check(testenv.Must(verify.ParseRecord([]byte(text))), trusted); r.Fault != nil {
					b.Fatal(r.Fault)
				}
			}
		})
	}
}
