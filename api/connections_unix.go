//go:build unix

package api

import "syscall"

// connectionLimit leaves half of the process's file descriptors to the log's own files and to NATS.
func connectionLimit() int {
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) != nil {
		return maxConnections
	}
	return int(min(files.Cur/2, maxConnections))
}
