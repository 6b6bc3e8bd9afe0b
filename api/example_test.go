package api_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http"

	"github.com/rollbook/rollbook/api"
)

// A port answers probes from the moment it is open. Its handler, as a rule an
// [api.API], comes once the log is.
func ExampleListen() {
	server, err := api.Listen("127.0.0.1:0", nil, slog.Default())
	if err != nil {
		log.Print(err)
		return
	}
	defer server.Close(context.Background())
	for _, path := range []string{"/healthz", "/readyz"} {
		if response, err := http.Get(server.URL() + path); err == nil {
			fmt.Println(path, response.Status)
			response.Body.Close()
		}
	}
	// Output:
	// /healthz 200 OK
	// /readyz 503 Service Unavailable
}
