package demo_test

import (
	"context"
	"log"
	"log/slog"
	"os"

	"github.com/rollbook/rollbook/api/demo"
)

func ExampleRun() {
	config := demo.Config{Data: "demo", Listen: "127.0.0.1:0", Games: 100, Exit: true, Program: "rollbook", Out: os.Stdout, Log: slog.Default()}
	if err := demo.Run(context.Background(), config); err != nil {
		log.Fatal(err)
	}
}
