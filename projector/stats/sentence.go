package stats

import (
	"fmt"
	"strconv"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/rollbook/rollbook/events"
)

// grouped writes a count as 25,470.
func grouped(n int64) string { return message.NewPrinter(language.English).Sprint(n) }

// figure writes a value of a unit.
func (u Unit) figure(v float64) string {
	switch u {
	case UnitShare:
		return fmt.Sprintf("%.2f%%", 100*v)
	case UnitPips:
		return fmt.Sprintf("%.3f", v)
	default:
		return fmt.Sprintf("%.1f", v)
	}
}

// sentence says a result so that a player can read it.
func (t *test) sentence(r *Result, tested bool) string {
	if !tested {
		return fmt.Sprintf("The sample is too small to test: %s of the %s needed.", grouped(r.Sample), grouped(r.Needs))
	}
	observed := r.Unit.figure(r.Observed)
	if r.Unit == UnitChiSquare {
		observed = "off their fair shares by a score of " + observed
	}
	seen := fmt.Sprintf(t.phrase, observed, grouped(r.Sample)) + fmt.Sprintf("; fair dice give about %s, from %s to %s. ",
		r.Unit.figure(r.Expected), r.Unit.figure(r.Low), r.Unit.figure(r.High))
	switch {
	case r.State == StateNormal:
		return seen + "That is normal."
	case r.State == StateTooSmall:
		return seen + fmt.Sprintf("The sample is too small to tell: it takes %s.", grouped(r.Needs))
	case r.Observed > r.High:
		return seen + "That is too high to be chance."
	}
	return seen + "That is too low to be chance."
}

func (r *Report) sentence() string {
	switch r.State {
	case StateAlarm:
		return fmt.Sprintf("Alarm: %s of %s tests found more than chance explains. Fair dice do that in at most 1 report of 1,000.",
			grouped(int64(len(r.Alarms))), grouped(int64(r.Tests)))
	case StateTooSmall:
		return fmt.Sprintf("No alarm, but the sample is too small to tell: it takes %s rolls that can be tested, and there are %s.",
			grouped(manyRolls), grouped(r.Overall.Result(TestDoubles).Sample))
	default:
		return fmt.Sprintf("No alarm: none of %s tests found more than chance explains.", grouped(int64(r.Tests)))
	}
}

// Title names the cohort in English. A name from a match file may be any text,
// so it is quoted unless a log could hold it.
func (c *Cohort) Title() string {
	name := c.Name
	if !events.IsName(name) {
		name = strconv.Quote(name)
	}
	switch {
	case c.By == "":
		return "Overall"
	case c.By == Opponents:
		return "Opponents of " + name
	case c.By == ByHouse && c.Name == House:
		return "The house"
	case c.By == ByHouse:
		return "Humans"
	}
	return map[Dimension]string{ByServer: "Server ", ByTag: "Tag ", ByScheme: "Scheme ", ByPlayer: "Player "}[c.By] + name
}
