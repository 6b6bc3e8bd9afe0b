package sim_test

import (
	"bufio"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/rollbook/rollbook/api/sim"
	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/internal/testenv"
)

// gnubg is a strategy that asks GNU Backgammon for a hint in each position.
type gnubg struct {
	mu  sync.Mutex
	in  io.Writer
	out *bufio.Scanner
}

func startGnubg(t *testing.T) *gnubg {
	cmd := exec.CommandContext(t.Context(), testenv.Need(t, "gnubg"), "--tty", "--quiet", "--no-rc")
	cmd.Env = []string{"HOME=" + t.TempDir(), "LANG=C"}
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cmd.Wait() })
	g := &gnubg{in: in, out: bufio.NewScanner(out)}
	g.ask("set display off", "set player 0 human", "set automatic roll off", "set threads 1",
		"set evaluation chequerplay evaluation plies 0", "set evaluation cubedecision evaluation plies 0")
	return g
}

// ask returns all that the commands print. The last one marks the end of that.
func (g *gnubg) ask(commands ...string) string {
	g.mu.Lock()
	defer g.mu.Unlock()
	fmt.Fprintf(g.in, "%s\nshow prompt\n", strings.Join(commands, "\n"))
	var text strings.Builder
	for g.out.Scan() && !strings.Contains(g.out.Text(), "prompt is set") {
		text.WriteString(g.out.Text() + "\n")
	}
	return text.String()
}

// hint sets up a position by its XGID, with seat as the bottom player and on turn.
func (g *gnubg) hint(p *sim.Position, seat events.Seat) string {
	points := []byte(strings.Repeat("-", 26))
	for point := 1; point <= events.Bar; point++ {
		if n := p.Board[seat][point]; n > 0 {
			points[point] = 'A' + byte(n-1)
		}
		if n := p.Board[seat.Other()][point]; n > 0 {
			points[events.Bar-point] = 'a' + byte(n-1)
		}
	}
	doublings, owner, crawford := 0, 0, 0
	for v := p.Cube.Value(); v > 1; v /= 2 {
		doublings++
	}
	if o := p.Cube.Owner(); o.Set {
		owner = map[bool]int{true: 1, false: -1}[o.V == seat]
	}
	if len(p.Terms.Options) > 0 {
		crawford = 1
	}
	return g.ask(fmt.Sprintf("set xgid XGID=%s:%d:%d:1:%d%d:%d:%d:%d:%d:10", points, doublings, owner,
		p.Dice[0], p.Dice[1], p.Terms.Score[seat], p.Terms.Score[seat.Other()], crawford, p.Terms.Length), "hint 1")
}

var (
	bestMove   = regexp.MustCompile(`1\. Cube\w+ \d-ply +(.*?) +(Eq\.|MWC):`)
	cubeAction = regexp.MustCompile(`Proper cube action: (.*), (take|pass)`)
)

func (g *gnubg) Move(p *sim.Position) (events.Move, error) {
	hint := g.hint(p, p.Seat.V)
	if best := bestMove.FindStringSubmatch(hint); best != nil {
		return events.Move{Text: best[1]}, nil
	}
	if strings.Contains(hint, "no legal moves") {
		return events.Move{}, nil
	}
	return events.Move{}, fmt.Errorf("no move in:\n%s", hint)
}

func (g *gnubg) Cube(p *sim.Position) (events.Action, error) {
	answering, doubler := p.Next == events.KindCube, p.Seat.V
	if answering {
		doubler = doubler.Other()
	}
	hint := g.hint(p, doubler)
	switch proper := cubeAction.FindStringSubmatch(hint); {
	case proper == nil && !answering && (strings.Contains(hint, "cannot double") || strings.Contains(hint, "dead cube")):
		return "", nil
	case proper == nil:
		return "", fmt.Errorf("no cube action in:\n%s", hint)
	case answering && proper[2] == "take":
		return events.ActionTake, nil
	case answering:
		return events.ActionDrop, nil
	case proper[1] == "Double", proper[1] == "Redouble", strings.HasPrefix(proper[1], "Optional"):
		return events.ActionDouble, nil
	default:
		return "", nil
	}
}

func TestGNUBackgammonPlaysMatches(t *testing.T) {
	g := startGnubg(t)
	var matches []sim.Match
	for k := range len(events.Schemes) * testenv.Size(1, 10) {
		m := sim.Mix("gnubg", 1, k)
		m.Length, m.House, m.Strategies = 7, nil, [2]sim.Strategy{g, g}
		matches = append(matches, m)
	}
	count := map[string]int{}
	for _, games := range play(t, matches) {
		checkMatch(t, games, 7)
		for _, game := range games {
			count[string(game.Entries[0].Seal.Scheme)]++
			for _, e := range game.Entries {
				if e.Kind == events.KindMove || e.Kind == events.KindCube {
					count[strings.TrimSpace(fmt.Sprint(e.Kind, " ", e.Action))]++
				}
			}
		}
	}
	if t.Log(count); count["move"] == 0 || count["cube double"] == 0 {
		t.Error("it made no move, or never doubled")
	}
}
