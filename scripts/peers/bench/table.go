//go:build unix

package main

import (
	"fmt"
	"strings"
	"time"
)

// table prints the head of a Markdown table.
func table(columns ...string) {
	fmt.Println()
	row(columns...)
	fmt.Println("|" + strings.Repeat("---|", len(columns)))
}

func row(cells ...string) { fmt.Println("| " + strings.Join(cells, " | ") + " |") }

func ratioTable(unit string) { table("work", unit, "against", "the peer's", "ratio", "goal") }

func ratioRow(work, peer string, p pair, goal float64) {
	verdict := fmt.Sprintf("%g×", goal)
	if goal == 0 {
		verdict = "none"
	} else if p.ratio < goal {
		verdict += ", missed"
	}
	row(work, count(p.ours), peer, count(p.theirs), "**"+digits(p.ratio)+"×**", verdict)
}

// digits keeps about three of them.
func digits(x float64) string {
	switch {
	case x < 10:
		return fmt.Sprintf("%.2f", x)
	case x < 100:
		return fmt.Sprintf("%.1f", x)
	default:
		return fmt.Sprintf("%.0f", x)
	}
}

func count(x float64) string {
	switch {
	case x < 1e3:
		return fmt.Sprintf("%.0f", x)
	case x < 1e6:
		return digits(x/1e3) + "k"
	default:
		return digits(x/1e6) + "M"
	}
}

func span(seconds float64) string {
	if seconds < 1 {
		return digits(seconds*1000) + " ms"
	}
	return digits(seconds) + " s"
}

func latency(d time.Duration) string { return span(d.Seconds()) }

func megabytes(bytes float64) string { return fmt.Sprintf("%.0f MB", bytes/1e6) }
