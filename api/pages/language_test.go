package pages

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/projector/stats"
)

func placesOf(text string) []string {
	places := regexp.MustCompile(`\{\w+\}`).FindAllString(text, -1)
	slices.Sort(places)
	return slices.Compact(places)
}

func TestBothLanguagesAreComplete(t *testing.T) {
	sameInBoth := []string{"time.layout", "offline.otherLanguage"}
	for key, versions := range texts {
		if len(versions) != len(locales) {
			t.Errorf("%s is in %d languages", key, len(versions))
		}
		for _, l := range locales {
			text := versions[l.Code]
			forms, want := strings.Split(text, "|"), 1
			if strings.Contains(versions["en"], "|") {
				want = len(l.forms)
			}
			if len(forms) != want || slices.Contains(forms, "") {
				t.Errorf("%s has %d forms in %s, and needs %d", key, len(forms), l.Code, want)
			}
			if !slices.Equal(placesOf(text), placesOf(versions["en"])) {
				t.Errorf("%s has other places in %s than in English", key, l.Code)
			}
			if cyrillic := regexp.MustCompile(`\p{Cyrillic}`).MatchString(text); cyrillic != (l.Code == "ru") && !slices.Contains(sameInBoth, key) {
				t.Errorf("%s is not in %s: %q", key, l.Code, text)
			}
		}
	}
}

func TestNoKeyIsInTwoFiles(t *testing.T) {
	keys := 0
	for _, name := range must(fs.Glob(embedded, "text/*.json")) {
		var part catalogue
		if err := json.Unmarshal(must(embedded.ReadFile(name)), &part); err != nil {
			t.Fatal(err)
		}
		keys += len(part)
	}
	if keys != len(texts) {
		t.Errorf("the files have %d keys, of which only %d differ", keys, len(texts))
	}
}

// The compiler checks the keys that the scripts use.
func TestTemplatesFindTheirTexts(t *testing.T) {
	var keys []string
	for _, name := range append(must(fs.Glob(embedded, "templates/*/*.html")), "templates/layout.html") {
		for _, use := range regexp.MustCompile(`\.T "([^"]+)"`).FindAllSubmatch(must(embedded.ReadFile(name)), -1) {
			keys = append(keys, string(use[1]))
		}
	}
	for _, r := range stats.NewCollector(stats.Query{}).Report().Overall.Results {
		keys = append(keys, fmt.Sprint("test.", r.Test), fmt.Sprint("test.", r.Test, ".seen"))
	}
	for _, by := range stats.Dimensions {
		keys = append(keys, fmt.Sprint("by.", by))
	}
	for _, end := range events.Ends {
		keys = append(keys, fmt.Sprint("end.", end))
	}
	for _, scheme := range events.Schemes {
		keys = append(keys, fmt.Sprint("scheme.", scheme))
	}
	for _, key := range keys {
		if texts[key] == nil {
			t.Errorf("the catalogue lacks %s", key)
		}
	}
}

func TestPlurals(t *testing.T) {
	for n, want := range map[int64][2]string{
		0:    {"0 rolls", "0 бросков"},
		1:    {"1 roll", "1 бросок"},
		3:    {"3 rolls", "3 броска"},
		11:   {"11 rolls", "11 бросков"},
		21:   {"21 rolls", "21 бросок"},
		112:  {"112 rolls", "112 бросков"},
		1024: {"1,024 rolls", "1\u00a0024 броска"},
	} {
		for i, l := range locales {
			if got, err := l.T("list.rolls", "n", n); err != nil || got != want[i] {
				t.Errorf("got %q, %v; want %q", got, err, want[i])
			}
		}
	}
}
