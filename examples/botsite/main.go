// Command botsite is a small, complete game server, on which anyone can play a
// signed live game against the house, and the app with which they do so. With a
// ledger's address and a token, as "rollbook demo" prints them:
//
//	ROLLBOOK_TOKEN=… go run ./examples/botsite serve http://127.0.0.1:8080
//	go run ./examples/botsite play http://127.0.0.1:8080
//
// The site stores nothing: after a restart it takes its games up from the ledger.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http"
	"os"
	"time"

	"github.com/rollbook/rollbook/api/client"
)

func main() {
	address := flag.String("site", "127.0.0.1:8090", "the game server's `address`")
	flag.Parse()
	if err := run(context.Background(), flag.Arg(0), flag.Arg(1), *address); err != nil {
		fmt.Fprintln(os.Stderr, "botsite:", err)
		os.Exit(1)
	}
}

func run(ctx context.Context, role, ledger, address string) error {
	switch {
	case role == "serve" && ledger != "":
		c, err := client.Dial(ctx, client.Config{URLs: []string{ledger}, Token: os.Getenv("ROLLBOOK_TOKEN")})
		if err != nil {
			return err
		}
		defer c.Close()
		fmt.Printf("Taking players at %s.\n", address)
		return (&http.Server{Addr: address, Handler: newSite(c), ReadTimeout: time.Minute}).ListenAndServe()
	case role == "play" && ledger != "":
		return play(ctx, "http://"+address, ledger, os.Stdin, os.Stdout)
	default:
		return errors.New("usage: botsite [-site ADDRESS] serve|play LEDGER-URL")
	}
}
