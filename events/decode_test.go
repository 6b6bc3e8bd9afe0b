package events_test

import (
	"bytes"
	stdjson "encoding/json"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/events"
)

func refusalOf(body string) *events.Refusal {
	commands, _, refusal := events.DecodeCommands([]byte(body))
	for i := 0; refusal == nil && i < len(commands); i++ {
		refusal = commands[i].Check()
	}
	return refusal
}

func TestBadCommandsAreRefusedWithTheCause(t *testing.T) {
	const seal = `{"kind":"seal","match":"m","number":1,`
	for body, want := range map[string]string{
		``:                                  "must be a JSON object",
		`"roll"`:                            "must be a JSON object",
		`[1]`:                               "must be a JSON object",
		`[null]`:                            "kind: expected",
		`{"kind":"roll","game":1,"n":1`:     "not JSON",
		`{"kind":"roll","game":1,"n":1} {}`: "not JSON",
		`[{"kind":"roll","game":1,"n":1}]]`: "goes on after",
		`[{"kind":"roll","game":1,"n":1},]`: "not JSON at byte 32",
		`[{"kind":"roll","game":1,"n":1}`:   "expected , or ]",
		`{"kind":"anchor","game":1,"n":1}`:  "kind: expected",
		`{"kind":"roll","game":1}`:          "n is missing",
		`{"kind":"roll","game":1,"N":1}`:    `has no key "N"`,
		`{"gmae":1,"kind":"roll","n":1}`:    `a roll has no key "gmae"`,
		`{"kind":"roll","game":-1,"n":1}`:   "game: expected",
		`{"kind":"roll","game":"1","n":1}`:  "game: expected a plain integer",
		`{"kind":"roll","game":1,"n":1.5}`:  "n: expected a plain integer",

		`[{"kind":"roll","game":1,"n":1,"n":2}]`:                        `"n" comes twice`,
		`{"kind":"roll","game":1,"n":1,"t":5}`:                          "the ledger fills this in",
		`{"kind":"roll","game":1,"n":1,"end":"tie"}`:                    `a roll has no key "end"`,
		`{"kind":"roll","game":1,"n":1,"dice":[1,2,3]}`:                 "dice: expected an array of 2",
		`{"kind":"roll","game":1,"n":1,"dice":[1]}`:                     "dice: expected an array of 2",
		`{"kind":"roll","game":1,"n":1,"seed":"5ec2e7"}`:                "seed: expected a string of 64",
		`{"kind":"move","game":1,"n":1,"play":7}`:                       "play: expected text",
		`{"kind":"move","game":1,"n":1,"play":[[26,1]]}`:                "play: expected 1 to 25",
		`{"kind":"contribution","game":1,"n":1,"seat":0}`:               "value is missing",
		`{"kind":"contribution","game":1,"n":1,"seat":0,"value":"abc"}`: "value: expected a string with an even",
		`{"kind":"contribution","game":1,"n":1,"seat":0,"by":"me"}`:     "by: expected",
		`{"kind":"reveal","game":1,"end":"resign","points":0}`:          "points: expected 1 or more",

		seal + `"players":["a"]}`:                                    "players: expected an array of 2",
		seal + `"players":["a",""]}`:                                 "players: expected 1 to 256",
		seal + `"players":["a","` + strings.Repeat("я", 129) + `"]}`: "players: expected 1 to 256",
		seal + "\"players\":[\"a\",\"\xff\"]}":                       "not JSON",
		seal + `"tags":[[[[[]]]]]}`:                                  "tags: expected a string",
		strings.Repeat("[", 10_002):                                  "not JSON",
	} {
		refusal := refusalOf(body)
		if refusal == nil || refusal.Code != events.CodeInvalid || !strings.Contains(refusal.Detail, want) || strings.Contains(refusal.Detail, "5ec2e7") {
			t.Errorf("%.70s: %v, want %q", body, refusal, want)
		}
	}
	for _, body := range []string{
		"[" + strings.Repeat("{},", events.MaxCommands) + "{}]",
		seal + `"options":[` + strings.Repeat(`"",`, events.MaxCommandSize/3) + `""]}`,
	} {
		if refusal := refusalOf(body); refusal == nil || refusal.Code != events.CodeTooLarge {
			t.Errorf("%.70s: %v", body, refusal)
		}
	}
	if refusal := refusalOf(seal + strings.Repeat(" ", 2*events.MaxCommandSize) + `"players":["a","b"]}`); refusal != nil {
		t.Errorf("white space counts: %v", refusal)
	}
}

func TestABadCommandKeepsItsPlaceAndItsGame(t *testing.T) {
	commands, array, refusal := events.DecodeCommands([]byte(`[{"n":"x","kind":"roll","game":4},{"kind":"roll","game":5,"n":1}]`))
	if refusal != nil || !array || commands[0].Game != 4 || commands[0].Check() == nil || commands[1].Check() != nil {
		t.Errorf("%+v, %v", commands, refusal)
	}
}

// A command that passes its check means the same once it is encoded again, as
// it is by a client and on its way to another process.
func FuzzDecodeCommands(f *testing.F) {
	for _, body := range []string{
		` { "n" : 1, "game" : 1, "kind" : "r\u006fll", "seat" : null } `,
		`{"kind":"seal","match":"m1","number":1,"players":["ann","Боб"],"keys":["","` + hash + `"],"tags":[[],["a"]],"options":[],"length":3,"score":[0,0]}`,
		`[{"kind":"move","game":1,"n":1,"play":"8/5 6/5"},{"kind":"move","game":1,"n":1,"play":[ [8, 5], [6, 5] ]},{"kind":"move","game":1,"n":1,"play":""}]`,
		`[{"kind":"contribution","game":1,"n":1,"seat":0,"value":"9f2c"},{"kind":"cube","game":1,"n":2,"seat":0,"action":"take"}]`,
		`[{"kind":"roll","game":1,"n":2,"seat":0,"dice":[6,1]} , {"kind":"move","game":1,"n":2,"play":[[24,18],[8,7]]}]`,
		`{"kind":"move","game":1,"n":2,"seat":1,"play":[]}`,
		` [ ] `,
		`{"kind":"reveal","game":1,"end":"resign","winner":0,"points":1,"seed":"` + hash + `"}`,
	} {
		if refusal := refusalOf(body); refusal != nil {
			f.Fatalf("%s: %v", body, refusal)
		}
		f.Add([]byte(body))
	}
	f.Fuzz(func(t *testing.T, body []byte) {
		commands, _, refusal := events.DecodeCommands(body)
		// Another layout of the same JSON has no plain command in it.
		var spaced bytes.Buffer
		if stdjson.Indent(&spaced, body, "", " ") == nil {
			others, _, otherRefusal := events.DecodeCommands(spaced.Bytes())
			same := func(a, b events.Command) bool { return a.Check() != nil && b.Check() != nil || reflect.DeepEqual(a, b) }
			if (refusal == nil) != (otherRefusal == nil) || !slices.EqualFunc(commands, others, same) {
				t.Fatalf("%s gives %+v, %v, but with spaces %+v, %v", body, commands, refusal, others, otherRefusal)
			}
		} else if refusal == nil && !slices.ContainsFunc(commands, func(c events.Command) bool { return c.Check() != nil }) {
			t.Fatalf("%s is no JSON, and is accepted", body)
		}
		for i := range commands {
			if commands[i].Check() != nil {
				continue
			}
			text, err := commands[i].Append(nil)
			again, _, refusal := events.DecodeCommands(text)
			if err != nil || refusal != nil || again[0].Check() != nil {
				t.Fatalf("%s is encoded as %s: %v, %v", body, text, err, refusal)
			}
			if !reflect.DeepEqual(again[0], commands[i]) {
				t.Fatalf("%s is encoded as %s, which is read as %+v", body, text, again[0])
			}
		}
	})
}
