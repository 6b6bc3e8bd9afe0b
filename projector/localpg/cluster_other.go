//go:build !unix

package localpg

import (
	"context"
	"runtime"
)

var errUnsupported = &UnavailableError{
	Cause:  "there is no private Postgres on " + runtime.GOOS,
	Remedy: "install one from https://www.postgresql.org/download/ and give its URL with --postgres",
}

type (
	cluster struct{ url string }
	process struct{}
)

func openCluster(context.Context, Config) (*cluster, error) { return nil, errUnsupported }
func (*cluster) launch(context.Context) (*process, error)   { return nil, errUnsupported }
func (*cluster) close() error                               { return nil }
func (*process) wait(context.Context) error                 { return errUnsupported }
