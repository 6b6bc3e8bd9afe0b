package web_test

import (
	"bytes"
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/mod/sumdb/tlog"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/logtest"
	"github.com/rollbook/rollbook/ledger/tiles"
)

// signedRecord returns the record of a log that holds these entries after its genesis, whatever they are.
func signedRecord(t *testing.T, log *logtest.Log, entries ...string) string {
	t.Helper()
	var stored []tlog.Hash
	hashes := tlog.HashReaderFunc(func(indexes []int64) (found []tlog.Hash, _ error) {
		for _, i := range indexes {
			found = append(found, stored[i])
		}
		return found, nil
	})
	r := verify.Record{Genesis: log.Genesis.Raw}
	stored = testenv.Must(tlog.StoredHashes(0, r.Genesis, hashes))
	for k, e := range entries {
		r.Entries = append(r.Entries, jsontext.Value(e))
		stored = append(stored, testenv.Must(tlog.StoredHashes(int64(k+1), []byte(e), hashes))...)
	}
	size := int64(len(entries) + 1)
	c := testenv.Must(trust.Sign(log.Signer, size, events.Hash(testenv.Must(tlog.TreeHash(size, hashes)))))
	r.GenesisProof, r.Proof = testenv.Must(trust.Prove(c, 0, hashes)).String(), testenv.Must(trust.Prove(c, size-1, hashes)).String()
	return string(testenv.Must(r.MarshalJSON()))
}

// outcomeInGo words a result as outcomes.ledger.ts does.
func outcomeInGo(record, policy string) string {
	r, unreadable := verify.ParseRecord([]byte(record))
	p, invalid := trust.ParsePolicy([]byte(policy))
	if unreadable != nil || invalid != nil {
		return "unreadable"
	}
	result := verify.Check(r, trust.Trust{Policy: p}).JSON()
	words := cmp.Or(string(result.Fault), string(result.Verdict))
	if result.Entry != nil {
		words += fmt.Sprint(" at ", *result.Entry)
	}
	if result.Pinned {
		words += ", pinned"
	}
	return words
}

func TestVerifiersAgreeOnOddRecordsAndPolicies(t *testing.T) {
	t.Parallel()
	log := logtest.Build(t, logtest.Config{Games: 1, Schemes: []events.Scheme{events.SchemeLive}, Rules: events.RulesDice, Rolls: 1})
	cut := testenv.Must(audit.Record(t.Context(), testenv.Must(tiles.Open(log.Dir)), 1, nil))
	sound, seal := string(testenv.Must(cut.MarshalJSON())), string(cut.Entries[0])
	edit := func(text, old, with string) string {
		if !strings.Contains(text, old) {
			t.Fatalf("there is no %q in %s", old, text)
		}
		return strings.Replace(text, old, with, 1)
	}
	withKey := func(key string) string { return edit(sound, "{", "{"+key+",") }
	nested := func(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }
	withIndex := func(i string) string { return signedRecord(t, log, edit(seal, `"i":1,`, `"i":`+i+",")) }
	afterJunk := func(last string) string {
		return signedRecord(t, log, "7", fmt.Sprintf(`{"i":2,"t":1,"prev":"%s","kind":"lapse","game":1,"last":%s}`, events.Hash{}, last))
	}
	stranger := logtest.Build(t, logtest.Config{Seed: 1})
	witnesses := fmt.Sprintf("witness M\xe4 %s\nwitness M\xf6 %s\n", log.Witness.Key(), stranger.Witness.Key())
	lastEdited := edit(sound, `"end":`, `"note":1,"end":`)

	var inputs []object
	for name, c := range map[string]struct{ record, policy, want string }{
		"as it is":                       {want: "verified, pinned"},
		"an edited last entry":           {record: lastEdited, want: "proof, pinned"},
		"an edited seal":                 {record: edit(sound, `"number":`, `"note":1,"number":`), want: "proof, pinned"},
		"an edited genesis":              {record: edit(sound, `"version":1`, `"version":2`), want: "proof"},
		"no proof":                       {record: edit(sound, `"proof":`, `"proof":"","other":`), want: "proof, pinned"},
		"no entries":                     {record: edit(sound, `"entries":`, `"entries":[],"other":`), want: "proof, pinned"},
		"a precedence of no round":       {record: edit(sound, `"precedence":[`, `"precedence":[`+string(testenv.Must(json.Marshal(cut.Proof)))), want: "proof, pinned"},
		"an edited copy of another log":  {record: lastEdited, policy: stranger.Trust.Policy.String(), want: "checkpoint"},
		"a number for the genesis":       {record: edit(sound, `"genesis":`, `"genesis":5,"other":`), want: "unreadable"},
		"a list for the genesis":         {record: edit(sound, `"genesis":`, `"genesis":[],"other":`), want: "unreadable"},
		"the deepest other key":          {record: withKey(`"x":` + nested(9999)), want: "verified, pinned"},
		"a deeper one":                   {record: withKey(`"x":` + nested(10_000)), want: "unreadable"},
		"a deep entry":                   {record: edit(sound, `"end":`, `"x":`+nested(9990)+`,"end":`), want: "proof, pinned"},
		"a key named as a repeat":        {record: withKey(`"proof (repeated)":1`), want: "verified, pinned"},
		"a repeat within another key":    {record: withKey(`"x":{"proof":1,"proof":2}`), want: "verified, pinned"},
		"a repeated proof":               {record: withKey(`"proof":""`), want: "unreadable"},
		"a signed seal":                  {record: withIndex("1"), want: "open, pinned"},
		"a signed i of null":             {record: withIndex("null"), want: "encoding, pinned"},
		"a signed i of text":             {record: withIndex(`"1"`), want: "encoding, pinned"},
		"a signed i of 2^53":             {record: withIndex("9007199254740992"), want: "encoding, pinned"},
		"a signed i of another entry":    {record: withIndex("2"), want: "proof, pinned"},
		"the same in a bad entry":        {record: signedRecord(t, log, `{"i":2}`), want: "proof, pinned"},
		"a signed bad entry":             {record: signedRecord(t, log, `{"i":1}`), want: "encoding at 1, pinned"},
		"a signed deep entry":            {record: signedRecord(t, log, `{"i":1,"t":`+nested(9990)+"}"), want: "encoding at 1, pinned"},
		"a signed number":                {record: signedRecord(t, log, "7"), want: "proof, pinned"},
		"a last of null after a number":  {record: afterJunk("null"), want: "proof, pinned"},
		"a last of zeros after a number": {record: afterJunk(`"` + events.Hash{}.String() + `"`), want: "proof, pinned"},
		"two names in Latin-1":           {policy: witnesses + "group g all M\xe4 M\xf6\nquorum g", want: "unproven"},
		"the same after a mark":          {policy: "\ufeff" + witnesses + "quorum M\xf6", want: "unproven"},
		"a third that is not defined":    {policy: witnesses + "quorum M\xfc", want: "unreadable"},
		"one of them in UTF-8":           {policy: witnesses + "quorum Mä", want: "unreadable"},
		"a name that starts with a mark": {policy: "witness w " + log.Witness.Key() + "\nquorum \ufeffw", want: "unreadable"},
	} {
		record, policy := cmp.Or(c.record, sound), cmp.Or(c.policy, log.Trust.Policy.String())
		if got := outcomeInGo(record, policy); got != c.want {
			t.Errorf("%s: Go has %q, not %q", name, got, c.want)
		}
		inputs = append(inputs, object{"name": name, "record": []byte(record), "policy": []byte(policy), "want": c.want})
	}
	cmd := nodeTests(t, "outcomes.ledger.ts")
	cmd.Stdin = bytes.NewReader(testenv.Must(json.Marshal(inputs)))
	t.Logf("\n%s", output(t, cmd))
}
