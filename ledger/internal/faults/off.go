//go:build !faults

package faults

// Do runs op, the operation at the point with a name.
func Do(_ string, op func() error) error { return op() }
