// Package roster keeps the game servers that a ledger lets in: their tokens, as
// hashes, and their settings.
//
// Edits go to a file in the data folder, whether or not a ledger runs. A running
// ledger follows that file through a [Roster], and in a cluster merges it with a
// key-value bucket, so that an edit on any machine holds on all.
package roster

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/rollbook/rollbook/events"
	"github.com/rollbook/rollbook/ledger/datadir"
	"github.com/rollbook/rollbook/ledger/internal/durable"
)

const fileName = "servers.json"

// Pseudonyms lists how a server's players can be named in the log. The first is the default.
var Pseudonyms = []string{"stable", "match", "none"}

// A Server is a game server and its settings.
type Server struct {
	Name       string
	Pseudonyms string
}

// A Token describes a token, and gives away nothing of it.
type Token struct {
	ID         string    `json:"id"` // the start of its SHA-256 hash
	Server     string    `json:"server"`
	Pseudonyms string    `json:"pseudonyms"`
	Added      time.Time `json:"added"`
	Revoked    bool      `json:"revoked"`
}

func id(hash events.Hash) string { return hash.String()[:12] }

// IsName reports whether text can name a game server. A dot would split it in a NATS subject.
func IsName(text string) bool { return events.IsName(text) && !strings.Contains(text, ".") }

func check(name, pseudonyms string) error {
	if !IsName(name) {
		return fmt.Errorf("%.70q cannot name a game server: use up to 64 letters, digits and _ : - with no dots, starting with a letter or digit", name)
	}
	if !slices.Contains(Pseudonyms, pseudonyms) {
		return fmt.Errorf("pseudonyms: expected stable, match or none, not %.70q", pseudonyms)
	}
	return nil
}

// Add returns a new token for a server, beside any that it has.
// An empty choice of pseudonyms leaves that setting as it is.
func Add(dir *datadir.Dir, name, pseudonyms string) (token string, err error) {
	if err := check(name, cmp.Or(pseudonyms, Pseudonyms[0])); err != nil {
		return "", err
	}
	token = "rb_" + name + "." + rand.Text() + rand.Text()
	return token, edit(dir, func(b *book) error {
		b.Tokens[sha256.Sum256([]byte(token))] = grant{Server: name, Added: time.Now().Unix()}
		if pseudonyms != "" {
			b.set(name, pseudonyms)
		}
		b.Pending = true
		return nil
	})
}

// Set changes a server's choice of pseudonyms. The server needs no token: on an
// outside NATS it may have credentials of its own.
func Set(dir *datadir.Dir, name, pseudonyms string) error {
	if err := check(name, pseudonyms); err != nil {
		return err
	}
	return edit(dir, func(b *book) error {
		b.set(name, pseudonyms)
		b.Pending = true
		return nil
	})
}

// Revoke revokes a server's token with an id, or all its tokens if the id is empty.
func Revoke(dir *datadir.Dir, name, tokenID string) error {
	return edit(dir, func(b *book) error {
		found := false
		for hash, g := range b.Tokens {
			if g.Server == name && (tokenID == "" || tokenID == id(hash)) {
				g.Revoked, found = true, true
				b.Tokens[hash] = g
			}
		}
		if !found { // the name is not quoted, since it may be a token given by mistake
			return errors.New("there is no such token: `rollbook token list` shows the servers' names and their tokens' ids")
		}
		b.Pending = true
		return nil
	})
}

// List returns all tokens, revoked ones too, by server and age.
func List(dir *datadir.Dir) ([]Token, error) {
	b, err := load(dir)
	if err != nil {
		return nil, err
	}
	var tokens []Token
	for hash, g := range b.Tokens {
		tokens = append(tokens, Token{id(hash), g.Server, b.server(g.Server).Pseudonyms, time.Unix(g.Added, 0).UTC(), g.Revoked})
	}
	slices.SortFunc(tokens, func(a, b Token) int {
		return cmp.Or(cmp.Compare(a.Server, b.Server), a.Added.Compare(b.Added), cmp.Compare(a.ID, b.ID))
	})
	return tokens, nil
}

// ErrNotInForce is wrapped by the errors of [Await] for an edit that is saved, and holds only later.
var ErrNotInForce = errors.New("the change is saved, but not yet in force")

// Await waits until the ledger that runs on dir, if there is one, has put every
// edit into force and passed it on to its cluster.
func Await(ctx context.Context, dir *datadir.Dir) error {
	for {
		b, err := load(dir)
		switch {
		case err != nil || !b.Pending:
			return err
		case dir.Locked():
		case b.Shared:
			return fmt.Errorf("%w: the cluster learns of it when serve runs on %s; start it, or make the change on a machine that is up", ErrNotInForce, dir)
		default:
			return nil
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("%w: the ledger that runs on %s has not confirmed it; see its log and /readyz", ErrNotInForce, dir)
		case <-time.After(interval / 4):
		}
	}
}

func read(dir *datadir.Dir) ([]byte, error) {
	text, err := dir.ReadFile(fileName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

func load(dir *datadir.Dir) (*book, error) {
	text, err := read(dir)
	if err != nil {
		return nil, err
	}
	b, err := parseBook(text)
	if err != nil {
		return nil, fmt.Errorf("%s is damaged (%w): put it back from your backup, or delete it and add the tokens anew", dir.Path(fileName), err)
	}
	return b, nil
}

// edit changes the file, one process at a time.
func edit(dir *datadir.Dir, change func(*book) error) error {
	// The lock and the file are readable by all, so that an edit by root does not shut the ledger's user out.
	lock := flock.New(dir.Path("servers.lock"), flock.SetPermissions(0o644))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Close()
	b, err := load(dir)
	if err != nil {
		return err
	}
	if err := change(b); err != nil {
		return err
	}
	text, err := b.text()
	if err != nil {
		return err
	}
	return durable.WriteFile(dir.Path(fileName), text, 0o644)
}
