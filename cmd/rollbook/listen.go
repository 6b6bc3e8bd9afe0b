package main

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/rollbook/rollbook/api"
)

// A port is an open address of --listen.
type port struct {
	server *api.Server
	ctx    context.Context // never ends, so that requests can outlast a Ctrl-C
}

// listen opens a port, and returns the URL that reaches it from this machine.
func listen(ctx context.Context, address string) (p port, url string, err error) {
	server, err := api.Listen(address, nil, slog.Default())
	if err != nil {
		return port{}, "", err
	}
	return port{server, context.WithoutCancel(ctx)}, server.URL(), nil
}

// Close gives open requests a moment to finish, and waits until the address is free.
func (p port) Close() {
	ctx, cancel := context.WithTimeout(p.ctx, 2*time.Second)
	defer cancel()
	p.server.Close(ctx)
	select {
	case <-p.server.Failed():
	case <-ctx.Done():
	}
}

// serveHTTP serves until ctx ends, and then closes the port.
func serveHTTP(ctx context.Context, p port, handler http.Handler) error {
	defer p.Close()
	p.server.Start(handler)
	select {
	case err := <-p.server.Failed():
		return err
	case <-ctx.Done():
		return nil
	}
}
