package stack_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"

	"github.com/rollbook/rollbook/api/stack"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/devbeacon"
)

func Example() {
	if err := run(context.Background()); err != nil {
		log.Print(err)
	}
	// Output: sealed game 1
}

func run(ctx context.Context) error {
	folder, _ := os.MkdirTemp("", "rollbook")
	defer func() { _ = os.RemoveAll(folder) }()
	beacon, err := devbeacon.Open(filepath.Join(folder, "beacon"), 0, nil)
	if err != nil {
		return err
	}
	dir, err := datadir.Init(filepath.Join(folder, "data"), "example.org/dice", beacon.Chain(), nil)
	if err != nil {
		return err
	}
	s, err := stack.Start(ctx, stack.Options{Data: dir.Path(), Listen: "127.0.0.1:0", Postgres: stack.PostgresOff, Beacons: beacon})
	if err != nil {
		return err
	}
	defer s.Close()

	token, err := s.AddToken(ctx, "mysite", ledger.PseudonymsStable)
	if err != nil {
		return err
	}
	seal := strings.NewReader(`{"kind":"seal","match":"m1","number":1,"players":["ann","bob"]}`)
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, s.URL+"/v1/events", seal)
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	var answer events.Answer
	if err := json.NewDecoder(response.Body).Decode(&answer); err != nil {
		return err
	}
	fmt.Println("sealed game", answer.Entry.I)
	return nil
}
