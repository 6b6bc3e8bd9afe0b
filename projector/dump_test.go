package projector

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

// Each dump is a database as one version left it, part of the way through the
// log beside it and with games open.
func TestADatabaseOfAnEarlierVersionIsCarriedOn(t *testing.T) {
	dumps := testenv.Must(filepath.Glob(filepath.Join(testenv.Root(t), "testdata", "stored", "v*", "database", "dump.sql")))
	if len(dumps) == 0 {
		t.Fatal("there is no dump")
	}
	for _, dump := range dumps {
		c := Config{Source: testenv.Must(tiles.Open(filepath.Join(filepath.Dir(dump), "log")))}
		reference := newDatabase(t)
		reference.fill(c)
		d := newDatabase(t)
		pgtest.Exec(t, d.url, string(testenv.Must(os.ReadFile(dump))))
		d.expect(`SELECT count(*) > 0 FROM rollbook.games WHERE verdict = 'open'`, "(t)")
		d.fill(c)
		d.expectContents("after going on from "+dump, reference.contents())
	}
}
