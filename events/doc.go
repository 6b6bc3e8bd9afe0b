// Package events defines the entries of a rollbook log, their one spelling, the
// commands that game servers send to have them made, and the faults and
// refusals that either can earn. It follows section 3 of docs/protocol.md.
//
// Nothing in this package or below it touches the network, a disk or a clock.
package events
