//go:build unix

package localpg

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
)

const (
	oldestVersion = 13
	howToInstall  = "install it (apt install postgresql, dnf install postgresql-server, or brew install postgresql) " +
		"or give a database with --postgres URL"
)

// installs are where packages put the server's programs when not on the PATH.
var installs = []string{
	"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/usr/libexec/postgresql*", "/usr/local/pgsql/bin",
	"/opt/homebrew/opt/postgresql*/bin", "/usr/local/opt/postgresql*/bin",
	"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin", "/Applications/Postgres.app/Contents/Versions/*/bin",
}

var majorVersion = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// findPrograms returns the first folder with a Postgres that the account can
// run. Only the major version that made a data folder can open it, so one may be asked for.
func (c *cluster) findPrograms(ctx context.Context, want string) (string, error) {
	folders := filepath.SplitList(os.Getenv("PATH"))
	for _, pattern := range installs {
		matches, _ := filepath.Glob(pattern) // the patterns are well formed
		slices.Reverse(matches)
		folders = append(folders, matches...)
	}
	missing := &UnavailableError{fmt.Sprintf("Postgres %d or later is not installed", oldestVersion), howToInstall}
	for _, folder := range folders {
		initdb, err := filepath.EvalSymlinks(filepath.Join(folder, "initdb"))
		if err != nil || !filepath.IsAbs(initdb) {
			continue
		}
		bin := filepath.Dir(initdb)
		out, _ := c.command(ctx, filepath.Join(bin, "postgres"), "--version").Output() // a failure prints no version
		match := majorVersion.FindSubmatch(out)
		if match == nil {
			continue
		}
		have := string(match[1])
		if major, _ := strconv.Atoi(have); major >= oldestVersion && (want == "" || want == have) {
			return bin, nil
		}
		if want != "" {
			missing = &UnavailableError{
				fmt.Sprintf("%s was made by Postgres %s, and %s is installed", c.Dir, want, have),
				"delete that folder: it is filled again from the log",
			}
		}
	}
	if ctx.Err() != nil {
		return "", ctx.Err()
	}
	return "", missing
}
