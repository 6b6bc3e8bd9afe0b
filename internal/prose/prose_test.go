package prose_test

import (
	"strings"
	"testing"

	"github.com/rollbook/rollbook/internal/prose"
)

func TestLinesBreakAtSpacesOnly(t *testing.T) {
	key, half := strings.Repeat("k", 90), strings.Repeat("w", 38)
	var p prose.Page
	p.Paragraph("first")
	p.Paragraph("%s %s  xx y", half, half)
	p.Item("%s and %s", prose.Count(1, "entry"), key)
	p.Item("%s, %s", prose.Count(0, "entry"), prose.Count(2, "roll"))
	want := "first\n\n" + half + " " + half + " xx\ny\n  - 1 entry and\n    " + key + "\n  - 0 entries, 2 rolls\n"
	if p.String() != want {
		t.Errorf("got\n%sexpected\n%s", &p, want)
	}
}
