package web_test

import (
	"context"
	"encoding/hex"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

// A tab shows the page of test/ledger/app.ts.
type tab struct {
	t   *testing.T
	ctx context.Context
	url string
}

func openTabs(t *testing.T) (first, second tab) {
	t.Helper()
	chromium, folder := testenv.Need(t, "chromium"), filepath.Dir(bundle(t, "app.ts", "browser"))
	testenv.Check(t, os.WriteFile(filepath.Join(folder, "index.html"), []byte(`<script type="module" src="bundle.mjs"></script>`), 0o600))
	site := httptest.NewServer(http.FileServer(http.Dir(folder)))
	t.Cleanup(site.Close)

	ctx, kill := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(chromium), chromedp.DisableGPU, chromedp.WSURLReadTimeout(2*time.Minute),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"))...)
	t.Cleanup(kill)
	open := func(parent context.Context) tab {
		ctx, _ := chromedp.NewContext(parent)
		t.Cleanup(func() { _ = chromedp.Cancel(ctx) }) // kill ends it in any case
		b := tab{t, ctx, site.URL}
		b.load()
		return b
	}
	first = open(ctx)
	return first, open(first.ctx)
}

func (b tab) load() {
	b.t.Helper()
	testenv.Check(b.t, chromedp.Do(b.ctx, chromedp.Navigate(b.url)))
}

// ask returns the value of an expression, in which each ? stands for an argument.
func ask[T any](b tab, expression string, args ...any) (value T) {
	b.t.Helper()
	for _, arg := range args {
		expression = strings.Replace(expression, "?", string(testenv.Must(json.Marshal(arg))), 1)
	}
	script := "app.then(async ({key, table, answer}) => JSON.stringify(await " + expression + "))"
	text, err := chromedp.Run(b.ctx, chromedp.Evaluate[string](script, chromedp.EvalAwaitPromise))
	testenv.Check(b.t, err)
	testenv.Check(b.t, json.Unmarshal([]byte(text), &value))
	return value
}

// The game server is the Go client's, so this also shows that the two languages fit.
func TestDeviceInChromiumOutlastsReloadsAndTabs(t *testing.T) {
	t.Parallel()
	first, second := openTabs(t)
	ledger, ctx := stacktest.Start(t, stacktest.Options{}), t.Context()
	c := testenv.Must(client.Dial(ctx, client.Config{URLs: []string{ledger.URL}, Token: ledger.Token("site")}))
	defer c.Close()
	seal := client.Seal{
		Terms:   client.Terms{Match: "browser", Number: 1, Scheme: events.SchemeLive, House: new(events.Seat(1))},
		Players: [2]string{"ann", "bot"},
	}
	seal.Keys[0] = testenv.Must(hex.DecodeString(ask[string](first, "key.publicKey")))
	g := testenv.Must(c.Seal(ctx, seal))

	for s := g.State(); s.N < 4 || s.Next != events.KindMove; s = g.State() {
		switch {
		case s.Next == events.KindRoll:
			testenv.Must(g.Roll(ctx))
		case s.Next == events.KindMove && s.Seat.V == 1:
			testenv.Must(g.Move(ctx, append(s.Board.Plays(1, s.Dice), events.Play{})[0]))
		default:
			given := ask[events.Command](first, "answer(?)", g.Entries(0))
			first.load()
			reloaded, elsewhere := ask[events.Command](first, "answer([])"), ask[events.Command](second, "answer(?)", g.Entries(0))
			if !reflect.DeepEqual(reloaded, given) || !reflect.DeepEqual(elsewhere, given) {
				t.Fatalf("it gave %+v, after a reload %+v, and in another tab %+v", given, reloaded, elsewhere)
			}
			testenv.Must(g.Relay(ctx, 0, given))
		}
	}
	testenv.Must(g.Resign(ctx, 1, 1))
	const judge = `table.checkRecord(?).then(r => [r.verdict, r.precedence, ...table.findings].join(" "))`
	if got := ask[string](second, judge, string(testenv.Must(c.Record(ctx, g.ID())))); got != "verified signed" {
		t.Errorf("the browser says: %s", got)
	}

	seal.Number++
	ask[string](first, "table.receive(?).catch(String)", testenv.Must(c.Seal(ctx, seal)).Entries(0))
	second.load()
	if got := ask[client.FindingKind](second, "table.alarm.kind"); got != client.AlarmSecondSeal {
		t.Errorf("after a second seal and a reload, the alarm is %s", got)
	}
}
