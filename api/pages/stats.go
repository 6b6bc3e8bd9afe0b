package pages

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/text/number"

	"github.com/rollbook/rollbook/projector/stats"
)

const (
	cohortsOnPage = 30
	alarmsOnPage  = 8
)

type statsPage struct {
	*stats.Report
	Form       url.Values
	Dimensions []stats.Dimension
}

// Clearest returns the first alarms, and Others the number of the rest.
func (p statsPage) Clearest() []stats.Alarm { return p.Alarms[:min(len(p.Alarms), alarmsOnPage)] }

func (p statsPage) Others() int { return len(p.Alarms) - len(p.Clearest()) }

// Filtered reports whether the reader has chosen anything.
func (p statsPage) Filtered() bool {
	return cmp.Or(p.Form.Get("by"), p.Form.Get("player"), p.Form.Get("server"), p.Form.Get("since"), p.Form.Get("until")) != ""
}

func (s *site) stats(r *http.Request) (page, error) {
	if s.DB == nil {
		return page{}, errNoDatabase
	}
	form := r.URL.Query()
	field := func(name string) string { return strings.TrimSpace(form.Get(name)) }
	q := stats.Query{Player: field("player"), Server: field("server"), Most: cohortsOnPage}
	if q.Parse(field("by"), field("since"), field("until")) != nil {
		return page{}, errRequest
	}
	report, err := s.DB.Stats(r.Context(), q)
	return page{template: "stats", data: statsPage{report, form, stats.Dimensions}}, err
}

// Cohort names a cohort.
func (l *locale) Cohort(by stats.Dimension, name string) (string, error) {
	key := fmt.Sprint("cohort.", cmp.Or(by, "all"))
	if by == stats.ByHouse {
		key += "." + name
	}
	return l.T(key, "name", short(name))
}

// Figure writes a value of a unit.
func (l *locale) Figure(unit stats.Unit, v float64) string {
	switch unit {
	case stats.UnitShare:
		return l.Number(number.Percent(v, number.Scale(2)))
	case stats.UnitPips:
		return l.Number(number.Decimal(v, number.Scale(3)))
	default:
		return l.Number(number.Decimal(v, number.Scale(1)))
	}
}

// Percent writes a share to the nearest hundredth.
func (l *locale) Percent(share float64) string { return l.Number(number.Percent(share)) }

// Sentence says a result so that a player can read it.
func (l *locale) Sentence(r stats.Result) (string, error) {
	places := []any{
		"observed", l.Figure(r.Unit, r.Observed), "expected", l.Figure(r.Unit, r.Expected),
		"low", l.Figure(r.Unit, r.Low), "high", l.Figure(r.Unit, r.High),
		"sample", l.Number(r.Sample), "needs", l.Number(r.Needs),
	}
	if r.State == stats.StateTooSmall && r.Low == r.High {
		return l.T("result.untested", places...)
	}
	finding := string(r.State)
	if r.Observed > r.High {
		finding = "high"
	} else if r.Observed < r.Low {
		finding = "low"
	}
	seen, errSeen := l.T(fmt.Sprintf("test.%s.seen", r.Test), places...)
	fair, errFair := l.T("result.fair", places...)
	found, errFound := l.T("result."+finding, places...)
	return seen + " " + fair + " " + found, errors.Join(errSeen, errFair, errFound)
}
