package client_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
)

const outsideProgram = `package main

import (
	"fmt"
	"log"
	"os"

	"github.com/rollbook/rollbook/api/client"
	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
)

func main() {
	text, _ := os.ReadFile(os.Args[1])
	record, err := verify.ParseRecord(text)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(verify.Check(record, trust.Trust{}).Fault.Code, client.NewSecret())
}
`

// The module is replaced by this checkout, and nothing else is.
func TestAnotherModuleImportsTheClientAndTheVerifier(t *testing.T) {
	t.Parallel()
	const module = "github.com/rollbook/rollbook"
	root, dir := testenv.Root(t), t.TempDir()
	for name, text := range map[string][]byte{"main.go": []byte(outsideProgram), "go.sum": testenv.Must(os.ReadFile(filepath.Join(root, "go.sum")))} {
		if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	goTool := func(args ...string) string {
		c := exec.CommandContext(t.Context(), testenv.Need(t, "go"), args...)
		c.Dir, c.Env, c.Stderr = dir, append(os.Environ(), "GOWORK=off", "GOPROXY=off"), t.Output()
		out, err := c.Output()
		if err != nil {
			t.Fatalf("go %s: %v", strings.Join(args, " "), err)
		}
		return string(out)
	}
	// It starts from the same requirements, so that it needs no network.
	requirements := goTool("mod", "edit", "-print", "-module", "example.org/site", filepath.Join(root, "go.mod"))
	if strings.Contains(requirements, "=>") {
		t.Fatal("go.mod has a replace directive, which no other module and no go install obeys")
	}
	if err := os.WriteFile(filepath.Join(dir, "go.mod"), []byte(requirements), 0o600); err != nil {
		t.Fatal(err)
	}
	goTool("mod", "edit", "-require", module+"@v0.0.0", "-replace", module+"="+root)
	record := filepath.Join(root, "testdata", "conformance", "one-roll-changed", "record.json")
	if out := goTool("run", ".", record); out != "dice (secret)\n" {
		t.Errorf("it prints %q", out)
	}
}
