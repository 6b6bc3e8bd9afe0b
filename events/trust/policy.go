package trust

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Policy lists the logs and witnesses that a verifier believes, and the quorum
// of witnesses that it asks for. A nil *Policy is no policy: it admits any log,
// pins none, and asks for no cosignature. It is safe for concurrent use.
type Policy struct {
	text      string
	logs      []string
	witnesses []Witness
	quorum    *member // nil for none
}

// A member is a witness, or a group that needs some of its own members.
type member struct {
	witness Witness
	need    int
	members []*member
}

// String returns the policy's text, in UTF-8 and with newlines as line ends.
func (p *Policy) String() string {
	if p == nil {
		return "quorum none\n"
	}
	return p.text
}

// Logs returns the verifier keys of the logs that p lists.
func (p *Policy) Logs() []string {
	if p == nil {
		return nil
	}
	return slices.Clone(p.logs)
}

// Pins reports whether p lists the log with this verifier key.
func (p *Policy) Pins(vkey string) bool { return p != nil && slices.Contains(p.logs, vkey) }

// Admits reports whether p lists the log with this verifier key, or lists none.
func (p *Policy) Admits(vkey string) bool { return p == nil || len(p.logs) == 0 || p.Pins(vkey) }

// Witnesses returns every witness that p names, in its order.
func (p *Policy) Witnesses() []Witness {
	if p == nil {
		return nil
	}
	return slices.Clone(p.witnesses)
}

// NeedsWitnesses reports whether p has a quorum other than none.
func (p *Policy) NeedsWitnesses() bool { return p != nil && p.quorum != nil }

// Rule spells the quorum by its witnesses' keys alone. Policies that differ only
// in comments, names, URLs or the order of members have the same rule.
func (p *Policy) Rule() string {
	if !p.NeedsWitnesses() {
		return noQuorum
	}
	return p.quorum.rule()
}

func (m *member) rule() string {
	if m.members == nil {
		return m.witness.Key
	}
	rules := make([]string, len(m.members))
	for i, inner := range m.members {
		rules[i] = inner.rule()
	}
	slices.Sort(rules)
	return fmt.Sprintf("%d of ( %s )", m.need, strings.Join(rules, " "))
}

// Never is later than any round of any chain.
const Never = math.MaxInt64

// Quorum reports whether the cosignatures in c's note meet the quorum, and the
// Unix second by which enough of them had been made. That is [Never] if they do
// not, and also if p asks for none: such a quorum is met, but shows no time.
func (p *Policy) Quorum(c Checkpoint) (met bool, by int64) {
	if !p.NeedsWitnesses() {
		return true, Never
	}
	return p.quorum.met(func(w Witness) (bool, int64) {
		cosignature, ok := w.Verify(c, c.Note)
		return ok, cosignature.Time
	})
}

// Suffice reports whether the witnesses that are chosen would make a quorum.
func (p *Policy) Suffice(chosen func(Witness) bool) bool {
	if !p.NeedsWitnesses() {
		return true
	}
	met, _ := p.quorum.met(func(w Witness) (bool, int64) { return chosen(w), 0 })
	return met
}

func (m *member) met(cosigned func(Witness) (bool, int64)) (met bool, by int64) {
	if m.members == nil {
		if met, by = cosigned(m.witness); !met {
			return false, Never
		}
		return true, by
	}
	var times []int64
	for _, inner := range m.members {
		if met, by := inner.met(cosigned); met {
			times = append(times, by)
		}
	}
	if len(times) < m.need {
		return false, Never
	}
	slices.Sort(times)
	return true, times[m.need-1]
}
