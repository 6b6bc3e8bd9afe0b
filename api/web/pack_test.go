package web_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/api/stack/stacktest"
	"github.com/rollbook/rollbook/internal/testenv"
)

// The guide's blocks of code, end to end, are one program.
func TestGuideRunsOnThePackedPackageInAnEmptyProject(t *testing.T) {
	t.Parallel()
	tsc, project := tool(t, "tsc"), t.TempDir()
	write := func(name, text string) {
		testenv.Check(t, os.WriteFile(filepath.Join(project, name), []byte(text), 0o600))
	}
	npm := func(dir string, args ...string) {
		output(t, command(t, dir, "npm", append(args, "--offline", "--no-update-notifier", "--cache", t.TempDir())...))
	}

	// The dependencies come as archives too, so that no registry is asked.
	npm(".", "pack", "--pack-destination", project)
	npm(".", "pack", "--pack-destination", project, "--ignore-scripts", "./node_modules/@noble/curves", "./node_modules/@noble/hashes")
	write("package.json", `{"type":"module"}`)
	npm(project, append([]string{"install", "--no-audit"}, testenv.Must(filepath.Glob(filepath.Join(project, "*.tgz")))...)...)

	var program strings.Builder
	guide := string(testenv.Must(os.ReadFile("../../docs/typescript.md")))
	for _, block := range regexp.MustCompile("(?s)```ts\r?\n(.*?)```").FindAllStringSubmatch(guide, -1) {
		program.WriteString(block[1])
	}
	write("guide.ts", program.String()+"\n// @ts-expect-error The package's types are in force.\nconst _: string = game.id;\n")
	output(t, command(t, project, tsc, "guide.ts", "--strict", "--module", "nodenext", "--target", "es2022", "--lib", "es2022",
		"--types", "node", "--typeRoots", testenv.Must(filepath.Abs("node_modules/@types"))))

	ledger := stacktest.Start(t, stacktest.Options{})
	run := command(t, project, "node", "guide.js")
	run.Env = append(os.Environ(), "ROLLBOOK_URL="+ledger.URL, "ROLLBOOK_TOKEN="+ledger.Token("site"))
	printed := string(output(t, run))
	if !regexp.MustCompile(`^verified signed\n(roll \d+: [1-6]-[1-6]\n){10,}verified\n$`).MatchString(printed) {
		t.Errorf("the guide printed:\n%s", printed)
	}
}
