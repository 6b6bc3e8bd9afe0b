package stats

import (
	"math"

	"gonum.org/v1/gonum/mathext"
)

// A law is the scores that one try can have, and their chances.
type law []struct{ score, chance float64 }

func (l law) with(score, chance float64) law {
	for i := range l {
		if l[i].score == score {
			l[i].chance += chance
			return l
		}
	}
	return append(l, law{{score, chance}}...)
}

// coin returns the law of a try that scores 1 with a chance, and else 0.
func coin(chance float64) law { return law{{0, 1 - chance}, {1, chance}} }

func (l law) extremes() (least, most float64) {
	least, most = math.Inf(1), math.Inf(-1)
	for _, o := range l {
		least, most = min(least, o.score), max(most, o.score)
	}
	return least, most
}

// A sum is the total score of tries whose laws are known, and may differ.
//
// Its tails come from the likelihood ratio, not from a bell curve, which is far
// too thin where rare rolls decide. With K the cumulant generating function of
// the total, and rate(x) = max over θ of θx − K(θ),
//
//	P(total ≥ x) ≤ Φ(−√(2·rate(x − swing)))
//
// where swing is the most by which one try can change the total. For equal
// coins that is a theorem of Zubkov and Serov. For the other laws used here,
// the package's tests hold it against exact convolutions.
type sum struct {
	groups      []group
	tries       int64
	total       float64
	least, most float64 // of the total
	swing       float64
}

type group struct {
	law   law
	tries float64
}

func (s *sum) add(l law, tries int64, total float64) {
	least, most := l.extremes()
	s.groups = append(s.groups, group{l, float64(tries)})
	s.tries += tries
	s.total += total
	s.least += least * float64(tries)
	s.most += most * float64(tries)
	s.swing = max(s.swing, most-least)
}

func (s *sum) size() int64    { return s.tries }
func (s *sum) testable() bool { return s.tries > 0 }

// tilt returns K′(θ), and the rate at that total. Both grow as θ leaves 0.
func (s *sum) tilt(theta float64) (total, rate float64) {
	var k float64
	for _, g := range s.groups {
		var weight, moment float64
		for _, o := range g.law {
			w := o.chance * math.Exp(theta*o.score)
			weight += w
			moment += w * o.score
		}
		k += g.tries * math.Log(weight)
		total += g.tries * moment / weight
	}
	return total, max(theta*total-k, 0)
}

// seek tilts to one side, 1 or -1, until far holds, or as far as a total can go.
func (s *sum) seek(side float64, far func(total, rate float64) bool) (total, rate float64) {
	// θ spans many orders of magnitude, so its logarithm is what is halved.
	// At the upper end nearly all weight is on the extreme score, and nothing overflows.
	const halvings = 24
	low, high := math.Log(1e-9), math.Log(20)
	for range halvings {
		if middle := (low + high) / 2; far(s.tilt(side * math.Exp(middle))) {
			high = middle
		} else {
			low = middle
		}
	}
	return s.tilt(side * math.Exp(high))
}

// p bounds the chance that a fair total is as far out as this one, on either side.
func (s *sum) p() float64 {
	mean, _ := s.tilt(0)
	if math.Abs(s.total-mean) <= s.swing {
		return 1
	}
	side := math.Copysign(1, s.total-mean)
	_, rate := s.seek(side, func(total, _ float64) bool { return side*(total-s.total) >= -s.swing })
	return math.Erfc(math.Sqrt(rate))
}

// interval returns the totals outside which p is below level.
func (s *sum) interval(level float64) (low, high float64) {
	z := mathext.NormalQuantile(level / 2)
	far := func(_, rate float64) bool { return rate >= z*z/2 }
	low, _ = s.seek(-1, far)
	high, _ = s.seek(1, far)
	return max(low-s.swing, s.least), min(high+s.swing, s.most)
}

func (s *sum) result(level float64) Result {
	n := float64(s.tries)
	mean, _ := s.tilt(0)
	low, high := s.interval(level)
	return Result{Observed: s.total / n, Expected: mean / n, Low: low / n, High: high / n, P: s.p()}
}
