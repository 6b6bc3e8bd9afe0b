//go:build !linux

package durable

import "os"

// syncTogether returns what is left to do to make each draft durable.
func syncTogether([]draft) (finish func(*os.File) error) { return (*os.File).Sync }
