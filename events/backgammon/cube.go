package backgammon

import (
	"fmt"

	"github.com/rollbook/rollbook/events"
)

// CubeLimit is the value from which the cube can no longer be doubled.
const CubeLimit = 4096

// A Cube is the doubling cube. The zero Cube shows 1 and is in the middle.
type Cube struct {
	doublings int8
	owner     events.Opt[events.Seat]
}

// Value returns the points that a plain win is worth.
func (c Cube) Value() int { return 1 << c.doublings }

// Owner returns the seat that holds the cube, unless it is in the middle.
func (c Cube) Owner() events.Opt[events.Seat] { return c.owner }

// MayDouble returns why the cube itself forbids seat to double, or nil.
func (c Cube) MayDouble(seat events.Seat) error {
	switch {
	case c.owner.Set && c.owner.V != seat:
		return fmt.Errorf("seat %d cannot double: the cube is seat %d's", seat, c.owner.V)
	case c.Value() >= CubeLimit:
		return fmt.Errorf("the cube is at %d, and is not doubled from %d up", c.Value(), CubeLimit)
	}
	return nil
}

// Take returns the cube after seat has taken a double.
func (c Cube) Take(seat events.Seat) Cube { return Cube{c.doublings + 1, events.Some(seat)} }

// Beaver returns the cube after seat has answered a double with a beaver.
func (c Cube) Beaver(seat events.Seat) Cube { return c.Take(seat).Take(seat) }
