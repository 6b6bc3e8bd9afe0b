package events_test

import (
	"bytes"
	stdjson "encoding/json"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
)

var (
	hash = strings.Repeat("ab", 32)
	head = `{"i":7,"t":1700000000000,"prev":"` + hash + `","kind":`
	link = `,"game":1,"last":"` + hash + `"`
	seal = head + `"seal","server":"s","match":"m.1","number":2,"scheme":"live","rules":"dice","variant":"long-nardy",` +
		`"options":["crawford","reroll"],"first":1,"length":7,"score":[6,0],"players":["a","b"],"keys":["","` + hash + `"],` +
		`"house":0,"tags":[[],["paid","x"]],"custody":"server","ttl":60,"commitment":"` + hash + `"}`
	roll = head + `"roll"` + link + `,"n":3,"seat":1,"dice":[6,1],"seed":"` + hash + `","next":"` + hash + `"}`
	move = head + `"move"` + link + `,"n":3,"seat":1,"play":[[25,24],[6,0]]}`

	samples = []string{
		seal, roll, move,
		head + `"genesis","version":1,"origin":"a.example/log","key":"a.example/log+01234567+AQ==","beacon":{"chain":"` + hash +
			`","key":"` + hash + hash + hash + `","genesis":1692803367,"period":3,"group":"` + hash + `","id":"quicknet"}}`,
		head + `"contribution"` + link + `,"n":1,"seat":0,"value":"00","by":"server","sig":"` + hash + hash + `","round":2147483647}`,
		head + `"anchor"` + link + `,"n":1,"round":5,"signature":"` + hash + hash[:32] + `"}`,
		head + `"roll"` + link + `,"n":10000,"dice":[1,1]}`,
		head + `"move"` + link + `,"n":3,"seat":0,"play":[]}`,
		head + `"cube"` + link + `,"n":3,"seat":1,"action":"beaver"}`,
		head + `"reveal"` + link + `,"seed":"` + hash + `","end":"resign","winner":0,"points":65535}`,
		head + `"lapse"` + link + `}`,
		head + `"witness","checkpoint":"YWI="}`,
		head + `"upgrade","version":2}`,
	}
)

// checkOneSpelling holds an entry that Parse accepted against the two ways back to its bytes.
func checkOneSpelling(t *testing.T, e *events.Entry) {
	t.Helper()
	again := *e
	if spelled, err := again.Spell(nil); err != nil || !bytes.Equal(spelled, e.Raw) || again.Hash != e.Hash {
		t.Fatalf("%s is spelled again as %s, %v", e.Raw, spelled, err)
	}
	var fields any
	decoder := stdjson.NewDecoder(bytes.NewReader(e.Raw))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		t.Fatalf("%s is no JSON: %v", e.Raw, err)
	}
	sorted, _ := stdjson.MarshalIndent(fields, "", "\t")
	if err := again.UnmarshalJSON(sorted); err != nil || again.Hash != e.Hash {
		t.Fatalf("%s is read as %s, %v", sorted, again.Raw, err)
	}
}

func FuzzParse(f *testing.F) {
	for _, sample := range samples {
		if _, err := events.Parse([]byte(sample)); err != nil {
			f.Fatalf("%s: %v", sample, err)
		}
		f.Add([]byte(sample))
	}
	f.Fuzz(func(t *testing.T, raw []byte) {
		_, _ = events.Respell(raw)
		if e, err := events.Parse(raw); err == nil {
			checkOneSpelling(t, e)
		}
	})
}

func TestEveryCutAndEveryChangedByte(t *testing.T) {
	for _, sample := range samples {
		for i := range len(sample) {
			if _, err := events.Parse([]byte(sample[:i])); err == nil {
				t.Errorf("%s is accepted", sample[:i])
			}
			if _, err := events.Parse([]byte(sample[:i] + " " + sample[i:])); err == nil {
				t.Errorf("a space is accepted after %s", sample[:i])
			}
			for _, b := range []byte("09A\"\\,]}\n\xff") {
				changed := []byte(sample)
				changed[i] = b
				if e, err := events.Parse(changed); err == nil {
					checkOneSpelling(t, e)
				}
			}
		}
	}
}

func TestParseNamesWhatIsWrong(t *testing.T) {
	for _, c := range []struct{ sample, old, changed, want string }{
		{roll, `"i":7`, `"i":07`, "i: expected a plain integer"},
		{roll, `"i":7`, `"i":-7`, "i: expected a plain integer"},
		{roll, `"i":7`, `"i":7.0`, `expected ,"t":`},
		{roll, `"i":7`, `"i":9007199254740992`, "i: expected 0 to 9007199254740991"},
		{roll, `"i":7`, `"i":18446744073709551623`, "i: expected 0 to"},
		{roll, `"n":3`, `"n":10001`, "n: expected 1 to 10000"},
		{roll, `"seat":1`, `"seat":257`, "seat: expected 0 to 1"},
		{roll, `"seat":1`, `"seat":null`, "seat: expected a plain integer"},
		{roll, `[6,1]`, `[6,7]`, "dice: expected 1 to 6, not 7"},
		{roll, `"prev":"ab`, `"prev":"AB`, "prev: expected 64 lowercase hex digits"},
		{roll, `"roll"`, `"r\u006fll"`, "kind: expected one of"},
		{roll, `"}`, `"}}`, "expected the end"},
		{move, `[6,0]`, `[6,0],[6,0],[6,0],[6,0]`, "play: expected at most 4"},
		{move, `[6,0]`, `[6,25]`, "play: expected 0 to 24"},
		{seal, `["crawford","reroll"]`, `[]`, "options: an empty field"},
		{seal, `["crawford","reroll"]`, `["reroll","reroll"]`, "options: expected each"},
		{seal, `["paid","x"]`, `[]`, "tags: an empty field"},
		{seal, `"m.1"`, `".m"`, "match: expected a name"},
		{seal, `"m.1"`, `"` + strings.Repeat("m", 65) + `"`, "match: expected a name"},
		{seal, `"ttl":60`, `"ttl":59`, "ttl: expected 60 to"},
		{head + `"witness","checkpoint":"YWI="}`, `YWI=`, `YWJ=`, "checkpoint: expected padded"},
		{head + `"witness","checkpoint":"YWI="}`, `YWI=`, strings.Repeat("YWJj", 17000), "may have 65535"},
	} {
		if _, err := events.Parse([]byte(strings.Replace(c.sample, c.old, c.changed, 1))); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.40s: %v, want %q", c.changed, err, c.want)
		}
	}
}

func TestASeedThatIsPrintedShowsNoBytes(t *testing.T) {
	e, err := events.Parse([]byte(roll))
	if err != nil {
		t.Fatal(err)
	}
	var out bytes.Buffer
	fmt.Fprintf(&out, "%v %+v %#v %x %s %d %v", e.Seed.V, e.Seed, e.Seed, e.Seed.V, &e.Seed.V, e.Seed.V, events.Command{Seed: &e.Seed.V})
	slog.New(slog.NewJSONHandler(&out, nil)).Info("", "seed", e.Seed.V)
	if text := out.String(); strings.Contains(text, "abab") || strings.Contains(text, "171 171") || strings.Contains(text, "0xab,") {
		t.Error(text)
	}
}

func TestRoundsOfQuicknet(t *testing.T) {
	quicknet := events.Chain{Genesis: 1692803367, Period: 3}
	for second, want := range map[int64]int64{1692803366: 0, 1692803367: 1, 1692803369: 1, 1692803370: 2} {
		if got := quicknet.RoundAt(second * 1000); got != want {
			t.Errorf("the round at %d is %d, want %d", second, got, want)
		}
	}
	if got := quicknet.Time(2); got != 1692803370000 {
		t.Errorf("round 2 is due at %d", got)
	}
}

func BenchmarkParse(b *testing.B) {
	data, err := os.ReadFile(filepath.Join("..", "testdata", "conformance", "backgammon-live", "record.json"))
	var record struct{ Entries []*events.Entry }
	if err != nil || stdjson.Unmarshal(data, &record) != nil {
		b.Fatal("no record", err)
	}
	var e events.Entry
	for i := 0; b.Loop(); i++ {
		if err := e.Parse(record.Entries[i%len(record.Entries)].Raw); err != nil {
			b.Fatal(err)
		}
	}
}
