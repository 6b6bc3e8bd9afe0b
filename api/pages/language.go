package pages

import (
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/feature/plural"
	"golang.org/x/text/language"
	"golang.org/x/text/message"
)

// A catalogue holds each text by its key and its language. The browser's scripts
// are built from the same files.
//
// A text has places such as {id}. One that depends on the number {n} has its
// plural forms, separated by |.
type catalogue map[string]map[string]string

var texts = readCatalogue()

func readCatalogue() catalogue {
	all := catalogue{}
	for _, name := range must(fs.Glob(embedded, "text/*.json")) {
		if err := json.Unmarshal(must(embedded.ReadFile(name)), &all); err != nil {
			panic(fmt.Errorf("%s: %w", name, err))
		}
	}
	return all
}

// A locale is one language of the pages.
type locale struct {
	Code  string
	Name  string // in itself
	tag   language.Tag
	forms []plural.Form // in the catalogue's order
}

var (
	locales = []*locale{
		{"en", "English", language.English, []plural.Form{plural.One, plural.Other}},
		{"ru", "Русский", language.Russian, []plural.Form{plural.One, plural.Few, plural.Many}},
	}
	matcher = language.NewMatcher([]language.Tag{locales[0].tag, locales[1].tag})
)

// localeOf returns a request's language, and whether its URL asks for it.
func localeOf(r *http.Request) (l *locale, asked bool) {
	code := r.URL.Query().Get("lang")
	_, i := language.MatchStrings(matcher, code, r.Header.Get("Accept-Language"))
	return locales[i], code != ""
}

// T returns a text, with its places filled from pairs of a name and a value.
func (l *locale) T(key string, pairs ...any) (string, error) {
	text, ok := texts[key][l.Code]
	if !ok {
		return "", fmt.Errorf("the catalogue has no text %q in %s", key, l.Code)
	}
	var places []string
	for pair := range slices.Chunk(pairs, 2) {
		value := fmt.Sprint(pair[1])
		if pair[0] == "n" {
			text, value = l.inflect(text, value), l.Number(pair[1])
		}
		places = append(places, fmt.Sprintf("{%s}", pair[0]), value)
	}
	return strings.NewReplacer(places...).Replace(text), nil
}

// inflect picks the form of a text that suits a whole number, given in decimal.
func (l *locale) inflect(text, number string) string {
	digits := []byte(number)
	for i := range digits {
		digits[i] -= '0'
	}
	form := slices.Index(l.forms, plural.Cardinal.MatchDigits(l.tag, digits, len(digits), 0))
	forms := strings.Split(text, "|")
	return forms[min(max(form, 0), len(forms)-1)]
}

// Number writes a number as the language does, with its thousands apart.
func (l *locale) Number(n any) string { return message.NewPrinter(l.tag).Sprint(n) }

// Time writes a time in UTC.
func (l *locale) Time(t time.Time) string { return t.UTC().Format(texts["time.layout"][l.Code]) }
