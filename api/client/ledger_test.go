package client_test

import (
	"errors"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/audit"
	"github.com/rollbook/rollbook/ledger/tiles"
)

var (
	players = [2]string{"ann", "bob"}
	value   = []byte("sixteen bytes...")
	secret  = &client.Secret{1, 2, 3}
)

// startLedger returns one whose anchors take a tenth of a second.
func startLedger(t testing.TB) *stacktest.Stack {
	return stacktest.Start(t, stacktest.Options{Speed: 25})
}

type via string

const overHTTP, overNATS via = "HTTP", "NATS"

func dial(t testing.TB, ledger *stacktest.Stack, v via) *client.Client {
	t.Helper()
	url := map[via]string{overHTTP: ledger.URL, overNATS: ledger.NATSURL}[v]
	c, err := client.Dial(t.Context(), client.Config{URLs: []string{url}, Token: ledger.Token("site"), Secret: secret})
	testenv.Check(t, err)
	t.Cleanup(c.Close)
	return c
}

func overBoth(t *testing.T, test func(t *testing.T, ledger *stacktest.Stack, v via)) {
	for _, v := range []via{overHTTP, overNATS} {
		t.Run(string(v), func(t *testing.T) {
			t.Parallel()
			test(t, startLedger(t), v)
		})
	}
}

func codeOf(err error) events.Code {
	if r, ok := errors.AsType[*events.Refusal](err); ok {
		return r.Code
	}
	return ""
}

// overTheWire returns v as it arrives when it is sent as JSON.
func overTheWire[T any](v T) (arrived T) {
	if err := json.Unmarshal(testenv.Must(json.Marshal(v)), &arrived); err != nil {
		panic(err)
	}
	return arrived
}

// audited stops a ledger and audits its log.
func audited(t *testing.T, ledger *stacktest.Stack, options audit.Options) audit.Report {
	t.Helper()
	testenv.Check(t, ledger.Close())
	options.Trust = ledger.Trust
	report, err := audit.New(testenv.Must(tiles.Open(ledger.Dir.Path("log"))), options).Run(t.Context())
	testenv.Check(t, err)
	return report
}
