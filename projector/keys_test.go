package projector

import (
	"context"
	"fmt"
	"testing"

	"github.com/rollbook/rollbook/ledger/logtest"
)

func TestALargeFillBuildsItsKeysLastAndAfterAnInterruption(t *testing.T) {
	set(t, &batchEntries, 100)
	d, c := newDatabase(t), configOf(logtest.Build(t, logtest.Config{Entries: 5000}))
	const keys = `SELECT count(*) FROM pg_indexes WHERE schemaname = 'rollbook_store' AND indexdef LIKE '%UNIQUE%(game, entry)'`
	all := fmt.Sprintf("(%d)", len(stepTables))
	d.fill(c)
	d.expect(keys, all)
	want := d.contents()

	ctx, interrupt := context.WithCancel(t.Context())
	cut := c
	cut.Rebuild, cut.Progress = true, func(done, _ int64) {
		if done > 2000 {
			interrupt()
		}
	}
	if _, err := d.Project(ctx, cut); err == nil {
		t.Fatal("the fill was not interrupted")
	}
	d.expect(keys, "(0)")
	d.fill(c)
	d.expect(keys, all)
	d.expectContents("after an interrupted fill", want)
}
