// Package stats answers "are the dice rigged?" for a log or for match files.
//
// An [Observer] turns one game into a [Tally] of whole numbers. Tallies merge
// in any order, so sums kept in a database give exactly the figures of the log.
// A [Collector] sorts tallies into cohorts, and its [Report] tests each cohort
// against the exact chances of fair dice.
//
// Every test counts a roll if and only if something that was known before the
// roll says so. Thus no way of playing, resigning or stopping after a roll can
// move an expectation. docs/statistics.md explains each test.
package stats
