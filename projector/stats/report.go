package stats

import (
	"cmp"
	"slices"
)

// FalseAlarmRate bounds the share of reports on fair dice that raise the alarm.
const FalseAlarmRate = 0.001

// A State is what a test, or all the tests of a cohort or report, found.
type State string

// The states.
const (
	StateAlarm    State = "alarm"     // fair dice do not explain it
	StateTooSmall State = "too-small" // no alarm, but the sample could hide a large bias
	StateNormal   State = "normal"    // as fair dice would give
)

// A Report is the answer to a [Query].
type Report struct {
	Games    int64  `json:"games"`
	Rolls    int64  `json:"rolls" doc:"Every roll, opening rolls included"`
	Alarm    bool   `json:"alarm" doc:"Whether any test failed; fair dice raise it in at most 1 report of 1,000"`
	State    State  `json:"state" enum:"alarm,too-small,normal"`
	Sentence string `json:"sentence"`

	Tests       int     `json:"tests" doc:"The number of tests that the alarm is corrected for"`
	Tagged      int64   `json:"tagged" doc:"The games that carry a tag"`
	TaggedShare float64 `json:"tagged_share"`

	Alarms   []Alarm  `json:"alarms" doc:"The tests that failed, the clearest first"`
	Overall  Cohort   `json:"overall"`
	Cohorts  []Cohort `json:"cohorts" doc:"By dimension; those with an alarm first, then the largest"`
	Unlisted int      `json:"unlisted,omitempty" doc:"Further cohorts that were tested"`
	Notes    []string `json:"notes,omitempty" doc:"What could not be used of match files"`

	transcripts bool // which do not say how a game ended
}

// An Alarm names a test that failed, and its cohort unless that is the overall one.
type Alarm struct {
	Test     TestID    `json:"test"`
	By       Dimension `json:"by,omitempty"`
	Name     string    `json:"name,omitempty"`
	P        float64   `json:"p"`
	Sentence string    `json:"sentence"`
}

// A Cohort is the games in which some seats played, and the rolls of those seats.
type Cohort struct {
	By    Dimension `json:"by,omitempty"`
	Name  string    `json:"name,omitempty"`
	State State     `json:"state" enum:"alarm,too-small,normal"`
	Games int64     `json:"games"`
	Share float64   `json:"share" doc:"Of the report's games"`
	Rolls int64     `json:"rolls" doc:"The cohort's own rolls, tested or not, and the opening rolls that it won or tied"`

	Open      int64 `json:"open" doc:"Games with no reveal, lapsed ones included"`
	Undecided int64 `json:"undecided" doc:"Games that ended otherwise than by bear-off or drop"`
	Lapsed    int64 `json:"lapsed" doc:"Games with a lapse, also if a late reveal followed"`
	Overdue   int64 `json:"overdue" doc:"Games past their ttl with neither reveal nor lapse"`
	IdleDraws int64 `json:"idle_draws" doc:"Draws that had all their values and gave no roll"`

	Results []Result `json:"results" doc:"One for each test, always in the same order"`
}

// A Result is one test of one cohort. Its [Unit] says what its figures are.
type Result struct {
	Test     TestID  `json:"test"`
	State    State   `json:"state" enum:"alarm,too-small,normal"`
	Unit     Unit    `json:"unit" enum:"share,pips,chi-square"`
	Sample   int64   `json:"sample" doc:"The rolls that the test could use"`
	Needs    int64   `json:"needs" doc:"The sample below which it is too small"`
	Observed float64 `json:"observed"`
	Expected float64 `json:"expected"`
	Low      float64 `json:"low" doc:"From low to high is what fair dice explain; outside it is the alarm"`
	High     float64 `json:"high"`
	P        float64 `json:"p" doc:"The chance that fair dice stray this far, before any correction; 1 if nothing was tested"`
	Sentence string  `json:"sentence"`
	Cells    []Cell  `json:"cells,omitempty" doc:"The counts behind a chi-square test of the overall cohort, for plots"`
}

// A Cell is the count of one face ("6"), roll ("6-5") or pair of rolls ("6-5 2-1").
type Cell struct {
	Name     string  `json:"name"`
	Observed int64   `json:"observed"`
	Expected float64 `json:"expected"`
	Low      float64 `json:"low"`
	High     float64 `json:"high"`
}

// Result returns the result of a test. Every cohort of a report has one for each.
func (c *Cohort) Result(id TestID) Result {
	return c.Results[slices.IndexFunc(c.Results, func(r Result) bool { return r.Test == id })]
}

// Report tests what has been added so far.
//
// It splits [FalseAlarmRate] among the tests that have a sample, which holds
// however they depend on each other (Bonferroni). Half goes to the overall
// tests, so that thousands of small cohorts cannot blunt those.
func (c *Collector) Report() *Report {
	overallTests, cohortTests := testsOn(c.overall), 0
	for _, cohort := range c.cohorts {
		cohortTests += testsOn(cohort)
	}
	level := func(tests int) float64 { return FalseAlarmRate / 2 / float64(max(tests, 1)) }

	overall := judge(cohortID{}, c.overall, level(overallTests))
	overall.Share = share(overall.Games, overall.Games)
	r := &Report{
		Games: overall.Games, Rolls: overall.Rolls, State: overall.State,
		Tests: overallTests + cohortTests, Tagged: c.tagged, TaggedShare: share(c.tagged, overall.Games),
		Notes: c.files.allNotes(), transcripts: c.files.names != nil,
		Overall: overall, Alarms: overall.appendAlarms([]Alarm{}), Cohorts: make([]Cohort, 0, len(c.cohorts)),
	}
	for id, counts := range c.cohorts {
		cohort := judge(id, counts, level(cohortTests))
		cohort.Share = share(cohort.Games, r.Games)
		r.Cohorts = append(r.Cohorts, cohort)
	}
	slices.SortFunc(r.Cohorts, byInterest)
	for i := range r.Cohorts {
		r.Alarms = r.Cohorts[i].appendAlarms(r.Alarms)
	}
	slices.SortStableFunc(r.Alarms, func(a, b Alarm) int { return cmp.Compare(a.P, b.P) })
	if most := c.query.Most; most > 0 && len(r.Cohorts) > most {
		r.Cohorts, r.Unlisted = r.Cohorts[:most], len(r.Cohorts)-most
	}
	slices.SortStableFunc(r.Cohorts, func(a, b Cohort) int { return cmp.Compare(a.By, b.By) })

	if len(r.Alarms) > 0 {
		r.Alarm, r.State = true, StateAlarm
	}
	r.Sentence = r.sentence()
	return r
}

func byInterest(a, b Cohort) int {
	calm := func(c *Cohort) int {
		if c.State == StateAlarm {
			return 0
		}
		return 1
	}
	return cmp.Or(cmp.Compare(calm(&a), calm(&b)), cmp.Compare(b.Rolls, a.Rolls), cmp.Compare(a.By, b.By), cmp.Compare(a.Name, b.Name))
}

func share(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

// testsOn returns the number of tests that could raise the alarm.
func testsOn(c counts) (n int) {
	for _, t := range tests {
		if t.measure(c).testable() {
			n++
		}
	}
	return n
}

// judge runs every test on a cohort. Each fails on fair dice with a chance of at most level.
func judge(id cohortID, c counts, level float64) Cohort {
	count := func(t topic) int64 { return c[t.at(0)] }
	cohort := Cohort{
		By: id.by, Name: id.name,
		Games:     count(topicGames),
		Open:      count(topicGames) - count(topicEnded),
		Undecided: count(topicUndecided),
		Lapsed:    count(topicLapsed),
		Overdue:   count(topicOverdue),
		IdleDraws: count(topicIdleDraws),
		Results:   make([]Result, len(tests)),
	}
	for i, t := range tests {
		cohort.Results[i] = t.run(c, level, id == cohortID{})
	}
	doubles := cohort.Result(TestDoubles)
	cohort.Rolls, cohort.State = doubles.Sample+count(topicUntested), doubles.State
	if slices.ContainsFunc(cohort.Results, func(r Result) bool { return r.State == StateAlarm }) {
		cohort.State = StateAlarm
	}
	return cohort
}

func (c *Cohort) appendAlarms(alarms []Alarm) []Alarm {
	for _, r := range c.Results {
		if r.State == StateAlarm {
			alarms = append(alarms, Alarm{r.Test, c.By, c.Name, r.P, c.Title() + ": " + r.Sentence})
		}
	}
	return alarms
}
