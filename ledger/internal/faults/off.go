//go:build !faults

package faults

import "time"

// Now reads the wall clock.
func Now() time.Time { return time.Now() }

// Do runs op, the operation at the point with a name.
func Do(_ string, op func() error) error { return op() }
