package demo

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"strings"

	"github.com/rollbook/rollbook/events"
)

func (d *demo) introduce() {
	d.print("The demo's ledger is at %s\nIts files are in %s\n", d.ledger.URL, d.data)
	d.say("Its beacon and its witness are its own, and run in this process. So the verdicts below show how " +
		"the checks work, and prove nothing to anyone else. A real ledger anchors in drand's quicknet, and others witness it.")
	d.say("Simulated players are playing backgammon in all three schemes. Here is the first game of each, as a player's device checks it:")
	d.print("\n")
}

func (d *demo) tellOf(c *caught) {
	d.say("Meanwhile, in a log of its own, a cheating server gave its bot a better roll. It was caught as soon as it showed its seed:")
	d.print("\n  the verdict:          %s (fault: %s)\n  the player's device:  %s\n", c.result.Verdict, c.result.Fault.Code, c.alarm.Detail)
}

// suggest prints what to open and run next. Each command is a line that starts with two spaces.
func (d *demo) suggest(ctx context.Context) error {
	chain := "--chain " + d.beacon.Chain().Hash.String()
	trust := fmt.Sprintf("--policy %s %s", Quote(d.ledger.Dir.Path("log", "policy")), chain)
	log := Quote(d.ledger.Dir.Path("log"))
	d.say("Check it yourself. The flags say that you trust the demo's witness and beacon:")
	d.print("\n  %s verify %s %s\n", d.Program, Quote(d.recordPath(string(events.SchemeSealed))), trust)
	d.print("  %s verify %s %s\n", d.Program, Quote(d.recordPath("cheat")), chain)
	d.print("  %s audit %s %s\n", d.Program, log, trust)
	d.print("  %s stats %s\n", d.Program, log)
	if d.Exit {
		d.say("Without --exit the demo keeps serving its pages and its API.")
		return nil
	}

	token, err := d.ledger.AddToken(ctx, "my-site", "")
	if err != nil {
		return err
	}
	d.say("Open a game as a game server would, with a token of your own:")
	d.print("\n  curl %s/v1/events -H 'Authorization: Bearer %s' -d '%s'\n",
		d.ledger.URL, token, fmt.Sprintf(`{"kind":"seal","match":"m%d","number":1,"players":["ann","bob"]}`, d.site.run))
	d.say("Open these pages. More games are being played, and their pages follow them live:")
	d.print("\n  %s/\n  %[1]s/games/%d\n  %[1]s/stats\n", d.ledger.URL, d.sample)
	d.say("Ctrl-C stops the demo.")
	return nil
}

var plainWord = regexp.MustCompile(`^[\w./:@+-]+$`)

// Quote spells a path as one word of this system's shell.
func Quote(path string) string {
	switch {
	case runtime.GOOS == "windows" && plainWord.MatchString(strings.ReplaceAll(path, `\`, "/")), plainWord.MatchString(path):
		return path
	case runtime.GOOS == "windows":
		return `"` + path + `"`
	default:
		return "'" + strings.ReplaceAll(path, "'", `'\''`) + "'"
	}
}
