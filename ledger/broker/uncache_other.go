//go:build !linux

package broker

func uncache(string) {}
