// Package client puts a game server, and its players' devices, on a rollbook
// ledger. The guide is docs/game-servers.md.
//
// The game server's half is [Client] and [Game]. It seals games, relays what
// players send and asks for rolls, over HTTP or NATS. Every call is sent again
// until it is answered, which is safe, and concurrent calls share requests.
//
// The player's half is [Device] and [Table]. It needs no network and trusts
// nobody: it checks all that it is sent, as in section 8 of docs/protocol.md.
//
// Two things travel between the halves, as JSON, by whatever way the site
// likes: a game's entries go to the device, and commands come back.
package client
