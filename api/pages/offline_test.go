package pages_test

import (
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/logtest"
)

// openOffline saves verify.html from a server, stops the server, and opens the file from disk.
func openOffline(t *testing.T) *tab {
	s := newSite(t, logtest.Build(t, logtest.Config{Games: 1}), nil)
	path := filepath.Join(t.TempDir(), "verify.html")
	testenv.Check(t, os.WriteFile(path, []byte(s.get("/verify.html").body), 0o600))
	s.server.Close()

	b := newTab(t)
	address := (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String()
	b.open(address)
	t.Cleanup(func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if !slices.Equal(b.requests, []string{address}) {
			t.Errorf("the browser made the requests %q, where it should only have opened the file", b.requests)
		}
	})
	return b
}

// enter types a text into a field.
func (b *tab) enter(selector, text string) {
	b.t.Helper()
	eval[bool](b, `const e = $(%q); e.value = %s; e.dispatchEvent(new Event("input"))`, selector, quoted(b.t, text))
}

func quoted(t testing.TB, text string) []byte {
	literal, err := json.Marshal(text)
	testenv.Check(t, err)
	return literal
}

func (b *tab) pick(selector, path string) {
	b.t.Helper()
	b.do(chromedp.SetUploadFiles(chromedp.CSS(selector), []string{path}))
}

func conformance(t testing.TB, path string) string {
	return filepath.Join(testenv.Root(t), "testdata", "conformance", path)
}

func readConformance(t testing.TB, path string) string {
	text, err := os.ReadFile(conformance(t, path))
	testenv.Check(t, err)
	return string(text)
}

func TestOfflineConformance(t *testing.T) {
	var cases []struct {
		Name string   `json:"name"`
		Args []string `json:"args"`
		Want struct {
			Verdict    string   `json:"verdict"`
			Precedence any      `json:"precedence"` // an audit has counts here
			Faults     []string `json:"fault"`
		} `json:"want"`
	}
	testenv.Check(t, json.Unmarshal([]byte(readConformance(t, "cases.json")), &cases))
	b := openOffline(t)
	ran := 0
	for _, c := range cases {
		if c.Args[0] != "verify" || slices.Contains(c.Want.Faults, "rules") {
			continue
		}
		ran++
		eval[bool](b, `$$("textarea, #chain").every(e => (e.value = "", e.dispatchEvent(new Event("input"))))`)
		if at := slices.Index(c.Args, "--policy"); at >= 0 {
			b.pick("#policy", conformance(t, c.Args[at+1]))
		}
		if at := slices.Index(c.Args, "--chain"); at >= 0 {
			b.enter("#chain", c.Args[at+1])
		}
		b.pick("input#record", conformance(t, c.Args[1]))

		got, want := b.outcome(), c.Want
		switch want.Verdict {
		case "":
			b.expect(outcome{Verdict: "unreadable"})
			b.says("#verdict", "This is not a game’s record")
		case "failed":
			if got.Verdict != want.Verdict || !slices.Contains(want.Faults, got.Fault) {
				t.Errorf("%s: got %+v, want %+v", c.Name, got, want)
			}
		default:
			if got.Verdict != want.Verdict || got.Precedence != want.Precedence {
				t.Errorf("%s: got %+v, want %+v", c.Name, got, want)
			}
		}
		if shown := b.text("main"); strings.Contains(shown, "undefined") || strings.Contains(shown, "NaN") {
			t.Errorf("%s: a place in a text is not filled: %s", c.Name, shown)
		}
	}
	if ran == 0 {
		t.Error("no case was run")
	}
	t.Log(ran, "cases")
}

func TestOfflineInput(t *testing.T) {
	b := openOffline(t)
	record, policy := readConformance(t, "sealed-witnessed/record.json"), readConformance(t, "sealed-witnessed/policy")
	unpinned, proven := outcome{"verified", "asserted", ""}, outcome{"verified", "proven", ""}

	eval[bool](b, `const clipboardData = new DataTransfer(); clipboardData.setData("text", %s);
		document.body.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true}))`, quoted(t, record))
	b.expect(unpinned)
	b.says("#grade", "Nobody has vouched")

	b.enter("#policy-text", "witness w1 nonsense")
	b.expect(outcome{Verdict: "unreadable"})
	b.says("#verdict", "The policy cannot be read")
	if left := b.text("#report"); left != "" {
		t.Errorf("the last report outlives its verdict: %.100s", left)
	}

	b.enter("#record-text", "")
	eval[bool](b, `const dataTransfer = new DataTransfer();
		for (const text of [%s, %s]) dataTransfer.items.add(new File([text], "file"));
		document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}))`, quoted(t, policy), quoted(t, record))
	b.await(`$("#verdict").dataset.precedence === "proven"`)

	b.enter("#chain", "quicknet")
	b.expect(outcome{Verdict: "unreadable"})
	b.enter("#chain", "")
	b.enter("#record-text", "")

	for field, text := range map[string]string{"#policy": policy, "#record": record} {
		saved, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(strings.ReplaceAll(text, "\n", "\r\n"))
		testenv.Check(t, err)
		path := filepath.Join(t.TempDir(), "saved by Notepad")
		testenv.Check(t, os.WriteFile(path, []byte(saved), 0o600))
		b.pick(field, path)
	}
	b.await(`$("#verdict").dataset.precedence === "proven"`)

	b.press("#language", kb.Enter)
	b.expect(proven)
	b.says("main", "Проверка партии без интернета", "Броски сходятся", "все 8 бросков", "Белые выиграли 2 очка")
}
