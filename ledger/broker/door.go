package broker

import (
	"cmp"
	"crypto/subtle"
	"maps"
	"sync"

	"github.com/nats-io/nats-server/v2/server"
)

// MaxConnections is how many connections one game server may have to the embedded server.
const MaxConnections = 512

// A door decides who may connect to the embedded server, and what they may do there.
type door struct {
	server *server.Server
	games  *server.Account
	own    map[string]pass // the ledger's logins, by user name
	admit  func(token string) (server string, ok bool)

	mu     sync.Mutex
	guests map[string]map[uint64]string // tokens, by game server and connection
}

type pass struct {
	account  *server.Account
	password string
}

// Check admits the ledger by its passwords, which never leave the process, and a
// game server by its token, given as a token or as a password.
func (d *door) Check(c server.ClientAuthentication) bool {
	login := c.GetOpts()
	if own, ok := d.own[login.Username]; ok && subtle.ConstantTimeCompare([]byte(login.Password), []byte(own.password)) == 1 {
		c.RegisterUser(&server.User{Account: own.account})
		return true
	}
	if d.admit == nil {
		return false
	}
	// The lock is held from the look-up on, so that no recheck can miss this connection.
	d.mu.Lock()
	defer d.mu.Unlock()
	token := cmp.Or(login.Token, login.Password)
	name, ok := d.admit(token)
	if !ok || !d.enter(name, c.GetID(), token) {
		return false
	}
	c.RegisterUser(&server.User{Username: name, Account: d.games, Permissions: permissions(name)})
	return true
}

func (d *door) enter(name string, id uint64, token string) bool {
	if d.guests[name] == nil {
		d.guests[name] = map[uint64]string{}
	}
	connections := d.guests[name]
	maps.DeleteFunc(connections, func(id uint64, _ string) bool { return d.server.GetClient(id) == nil })
	if len(connections) >= MaxConnections {
		return false
	}
	connections[id] = token
	return true
}

// permissions lets a game server ask in its own name, and hear its own answers and the public feeds.
func permissions(name string) *server.Permissions {
	return &server.Permissions{
		Publish: &server.SubjectPermission{Allow: []string{
			"rollbook.commands." + name, "rollbook.pseudonyms." + name, "rollbook.read." + name,
		}},
		Subscribe: &server.SubjectPermission{Allow: []string{
			"_INBOX." + name + ".>", "rollbook.log", "rollbook.games.>",
		}},
	}
}

func (d *door) recheck() {
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, connections := range d.guests {
		for id, token := range connections {
			if _, ok := d.admit(token); !ok {
				_ = d.server.DisconnectClientByID(id) // fails only if it has left already
				delete(connections, id)
			}
		}
	}
}
