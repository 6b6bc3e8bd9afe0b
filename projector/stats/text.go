package stats

import (
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/rollbook/rollbook/internal/prose"
)

// Explain says the report in plain words: the alarms, each overall result, and
// a line for each cohort.
func (r *Report) Explain() string {
	var p prose.Page
	p.Paragraph("Games: %s. Rolls: %s.", grouped(r.Games), grouped(r.Rolls))
	p.Paragraph("%s", r.Sentence)
	for _, a := range r.Alarms {
		p.Item("%s: %s", a.Test, a.Sentence)
	}
	p.Paragraph("Overall:")
	var untested []string
	for _, result := range r.Overall.Results {
		if result.Sample == 0 {
			untested = append(untested, string(result.Test))
			continue
		}
		p.Item("%s: %s", result.Test, result.Sentence)
	}
	if len(untested) > 0 {
		p.Item("Nothing to test: %s.", strings.Join(untested, ", "))
	}
	if r.Tagged > 0 {
		p.Paragraph("%s of the games carry a tag.", UnitShare.figure(r.TaggedShare))
	}
	if len(r.Notes) > 0 {
		p.Paragraph("Notes:")
	}
	for _, note := range r.Notes {
		p.Item("%s.", note)
	}
	return p.String() + "\n" + r.table()
}

// table has a row for each cohort. Entering and hitting stand beside what their positions lead one to expect.
func (r *Report) table() string {
	var b strings.Builder
	w := tabwriter.NewWriter(&b, 0, 0, 2, ' ', 0)
	row := func(cells ...string) {
		if r.transcripts {
			cells = slices.Delete(cells, len(cells)-5, len(cells)-1) // the four counts of how games ended
		}
		_, _ = fmt.Fprintln(w, strings.Join(cells, "\t")) // a Builder never fails
	}
	row("cohort", "games", "share", "rolls", "doubles", "pips", "entering (fair)", "hitting (fair)", "undecided", "lapsed", "overdue", "idle draws", "result")
	for _, c := range append([]Cohort{r.Overall}, r.Cohorts...) {
		observed := func(id TestID, withFair bool) string {
			switch result := c.Result(id); {
			case result.Sample == 0:
				return "-"
			case withFair:
				return fmt.Sprintf("%.1f%% (%.1f%%)", 100*result.Observed, 100*result.Expected)
			default:
				return result.Unit.figure(result.Observed)
			}
		}
		row(c.Title(), grouped(c.Games), fmt.Sprintf("%.0f%%", 100*c.Share), grouped(c.Rolls),
			observed(TestDoubles, false), observed(TestPips, false), observed(TestEntering, true), observed(TestHitting, true),
			grouped(c.Undecided), grouped(c.Lapsed), grouped(c.Overdue), grouped(c.IdleDraws), strings.ReplaceAll(string(c.State), "-", " "))
	}
	_ = w.Flush()
	if r.Unlisted > 0 {
		fmt.Fprintf(&b, "%s smaller cohorts were tested too.\n", grouped(int64(r.Unlisted)))
	}
	return b.String()
}
