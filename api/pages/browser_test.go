package pages_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/rollbook/rollbook/internal/testenv"
)

// insecureHost is loopback under a name, which browsers do not trust with WebCrypto.
const insecureHost = "plain.test"

// All tests share one Chromium.
var browser struct {
	sync.Once
	ctx  context.Context
	err  error
	stop func()
}

func TestMain(m *testing.M) {
	status := m.Run()
	if browser.stop != nil {
		browser.stop()
	}
	os.Exit(status)
}

func startBrowser(path string) {
	// chromedp turns the sandbox off for root alone.
	allocator, kill := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path),
		chromedp.DisableGPU,
		chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("accept-lang", "en"),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP "+insecureHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	browser.ctx, _ = chromedp.NewContext(allocator)
	browser.stop = func() {
		_ = chromedp.Cancel(browser.ctx) // kill ends it in any case
		kill()
	}
	browser.err = chromedp.Do(browser.ctx)
}

// A tab fails its test if a script throws, or a page breaks its content security policy.
type tab struct {
	t   testing.TB
	ctx context.Context

	mu       sync.Mutex
	requests []string
	errors   []string
}

func newTab(t testing.TB) *tab {
	path := testenv.Need(t, "chromium")
	browser.Do(func() { startBrowser(path) })
	testenv.Check(t, browser.err)
	ctx, closeTab := chromedp.NewContext(browser.ctx)
	b := &tab{t: t, ctx: ctx}
	t.Cleanup(func() {
		closeTab()
		b.mu.Lock()
		defer b.mu.Unlock()
		for _, text := range b.errors {
			t.Error("in the browser:", text)
		}
	})
	b.do()
	testenv.Check(t, chromedp.Listen(ctx, b.note))
	return b
}

func (b *tab) note(event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		b.requests = append(b.requests, e.Request.URL)
	case *runtime.EventExceptionThrown:
		b.errors = append(b.errors, fmt.Sprintf("%s %+v", e.ExceptionDetails.Text, e.ExceptionDetails.Exception))
	case *log.EventEntryAdded:
		if strings.Contains(e.Entry.Text, "Content Security Policy") {
			b.errors = append(b.errors, e.Entry.Text)
		}
	}
}

func (b *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testenv.Check(b.t, chromedp.Do(b.ctx, steps...))
}

func (b *tab) open(url ...any) {
	b.t.Helper()
	b.do(chromedp.Navigate(fmt.Sprint(url...)))
}

// eval returns the value of a script, in which $ and $$ find one element and all.
func eval[T any](b *tab, script string, args ...any) T {
	b.t.Helper()
	const prelude = "const $ = s => document.querySelector(s), $$ = s => [...document.querySelectorAll(s)];"
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("{"+prelude+fmt.Sprintf(script, args...)+"}", chromedp.EvalAwaitPromise))
	testenv.Check(b.t, err)
	return value
}

// await waits until an expression is true, and tries it again whenever the page changes.
func (b *tab) await(expression string, args ...any) {
	b.t.Helper()
	expression = fmt.Sprintf(expression, args...)
	held := eval[bool](b, `new Promise(resolve => {
		const look = () => (%s) && (observer.disconnect(), resolve(true));
		const observer = new MutationObserver(look);
		observer.observe(document, {subtree: true, childList: true, attributes: true});
		setTimeout(resolve, 90000, false);
		look();
	})`, expression)
	if !held {
		b.t.Fatalf("%s never held; the page says: %.600s", expression, b.text("main"))
	}
}

func (b *tab) text(selector string) string {
	b.t.Helper()
	return eval[string](b, `$(%q).innerText`, selector)
}

// says fails unless an element shows each of some texts.
func (b *tab) says(selector string, texts ...string) {
	b.t.Helper()
	shown := b.text(selector)
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Errorf("%s lacks %q: %.600s", selector, text, shown)
		}
	}
}

// press sends keys to an element, as a reader with no mouse would.
func (b *tab) press(selector, keys string) {
	b.t.Helper()
	if !eval[bool](b, `const e = $(%q); e.focus(); document.activeElement === e && e.tabIndex >= 0`, selector) {
		b.t.Fatalf("%s cannot be reached by keyboard", selector)
	}
	b.do(chromedp.KeyEvent(keys))
}

// An outcome is what the element #verdict holds.
type outcome struct {
	Verdict    string `json:"verdict"`
	Precedence string `json:"precedence"`
	Fault      string `json:"fault"`
}

func (b *tab) outcome() outcome {
	b.t.Helper()
	b.await(`$("#verdict").dataset.verdict`)
	return eval[outcome](b, `({...$("#verdict").dataset})`)
}

func (b *tab) expect(want outcome) {
	b.t.Helper()
	if got := b.outcome(); got != want {
		b.t.Errorf("got %+v, want %+v: %s", got, want, b.text("#verdict"))
	}
}
