package projector

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector/localpg/pgtest"
)

// Each dump in testdata is a database as a released version left it, part of the
// way through testdata/log and with games open. None is ever made again.
func TestADatabaseOfAnEarlierVersionIsCarriedOn(t *testing.T) {
	c := Config{Source: must(tiles.Open(filepath.Join("testdata", "log")))}
	reference := newDatabase(t)
	reference.fill(c)
	dumps := must(filepath.Glob(filepath.Join("testdata", "*.sql")))
	if len(dumps) == 0 {
		t.Fatal("there is no dump")
	}
	for _, dump := range dumps {
		d := newDatabase(t)
		pgtest.Exec(t, d.url, string(must(os.ReadFile(dump))))
		d.expect(`SELECT count(*) > 0 FROM rollbook.games WHERE verdict = 'open'`, "(t)")
		d.fill(c)
		d.expectContents("after going on from "+dump, reference.contents())
	}
}
