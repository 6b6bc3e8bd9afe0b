// Package peers tests rollbook against other people's implementations of what it
// speaks: the drand daemon, Tessera and torchwood. It is a module of its own, so
// that those who import rollbook never see them.
package peers
