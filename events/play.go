package events

// Points of a [Step] that are not on the board.
const (
	Bar = 25
	Off = 0
)

// MaxSteps is the length of the longest play, that of a double.
const MaxSteps = 4

// A Step moves one checker by one die. Points count from the mover's side.
type Step struct{ From, To int8 }

// A Play is the steps of one move, in order. The zero Play has none.
// Plays can be compared with ==.
type Play struct {
	steps [MaxSteps]Step
	n     int8
}

// NewPlay returns the play made of steps. It panics if there are more than [MaxSteps].
func NewPlay(steps ...Step) Play {
	var p Play
	for _, s := range steps {
		p = p.With(s)
	}
	return p
}

// With returns p with one more step. It panics if p has [MaxSteps] already.
func (p Play) With(s Step) Play {
	p.steps[p.n] = s
	p.n++
	return p
}

// Len returns the number of steps.
func (p Play) Len() int { return int(p.n) }

// Steps returns the steps in order.
func (p Play) Steps() []Step { return p.steps[:p.n] }

// String spells p as an entry does: [[8,5],[6,5]].
func (p Play) String() string {
	var s speller
	p.spell(&s)
	return string(s.b)
}
