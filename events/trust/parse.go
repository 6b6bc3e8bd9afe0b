package trust

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Limits on a policy. The format asks that 32 of each kind be supported.
const (
	MaxPolicySize  = 1 << 20 // bytes
	maxDefinitions = 1024    // logs, witnesses and groups together
)

// noQuorum is the one name that every policy has.
const noQuorum = "none"

// ParsePolicy reads a policy in the format of C2SP tlog-policy. It also takes
// what editors add: a byte order mark, UTF-16, CRLF, and no newline at the end.
func ParsePolicy(text []byte) (*Policy, error) {
	if len(text) > MaxPolicySize {
		return nil, fmt.Errorf("a policy may have at most %d bytes", MaxPolicySize)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	if err != nil {
		return nil, err
	}
	p := policyParser{
		Policy: &Policy{text: strings.ReplaceAll(string(text), "\r\n", "\n")},
		names:  map[string]*member{},
		listed: map[string]bool{},
		keys:   map[key]bool{},
	}
	for i, line := range strings.Split(p.text, "\n") {
		if err := p.parseLine(line); err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	if !p.hasQuorum {
		return nil, errors.New(`a policy needs a line "quorum NAME", or "quorum none" if it asks for no witness`)
	}
	return p.Policy, nil
}

type policyParser struct {
	*Policy
	names     map[string]*member
	listed    map[string]bool // the names that are members of a group
	keys      map[key]bool    // without their names
	hasQuorum bool
}

func (p *policyParser) parseLine(line string) error {
	if i := strings.IndexFunc(line, func(r rune) bool { return r < ' ' && r != '\t' || r == 0x7f }); i >= 0 {
		return fmt.Errorf("a policy is plain text, and has no control character such as %+q; save it as UTF-8, with LF or CRLF line ends", line[i])
	}
	words := strings.FieldsFunc(line, func(r rune) bool { return r == ' ' || r == '\t' })
	if len(words) == 0 || words[0][0] == '#' {
		return nil
	}
	if len(p.logs)+len(p.names) > maxDefinitions {
		return fmt.Errorf("a policy may have at most %d logs, witnesses and groups", maxDefinitions)
	}
	switch words[0] {
	case "log":
		return p.parseLog(words[1:])
	case "witness":
		return p.parseWitness(words[1:])
	case "group":
		return p.parseGroup(words[1:])
	case "quorum":
		return p.parseQuorum(words[1:])
	default:
		return fmt.Errorf("expected log, witness, group, quorum or #, not %+.12q", words[0])
	}
}

func (p *policyParser) parseLog(words []string) error {
	if len(words) < 1 || len(words) > 2 {
		return errors.New("expected log KEY [URL]")
	}
	_, err := p.newKey(words[0], typeLog)
	p.logs = append(p.logs, words[0])
	return err
}

func (p *policyParser) parseWitness(words []string) error {
	if len(words) < 2 || len(words) > 3 {
		return errors.New("expected witness NAME KEY [URL]")
	}
	k, err := p.newKey(words[1], typeWitness)
	if err != nil {
		return err
	}
	w := Witness{Name: words[0], Key: words[1], key: k}
	if len(words) == 3 {
		w.URL = words[2]
	}
	p.witnesses = append(p.witnesses, w)
	return p.define(w.Name, &member{witness: w})
}

// newKey refuses a public key that came before under any name, since a
// cosignature does not cover the name and would count twice.
func (p *policyParser) newKey(vkey string, kind byte) (key, error) {
	k, err := parseKey(vkey, kind)
	if err != nil {
		return k, err
	}
	nameless := key{kind: kind, public: k.public}
	if p.keys[nameless] {
		return k, errors.New("an earlier line has the same public key")
	}
	p.keys[nameless] = true
	return k, nil
}

func (p *policyParser) parseGroup(words []string) error {
	if len(words) < 3 {
		return errors.New("expected group NAME all|any|NUMBER MEMBER…")
	}
	group := new(member)
	for _, name := range words[2:] {
		m, err := p.lookUp(name)
		if err != nil {
			return err
		}
		if p.listed[name] {
			return fmt.Errorf("%+.70q is a member of a group already, and may count only once", name)
		}
		p.listed[name] = true
		group.members = append(group.members, m)
	}
	switch words[1] {
	case "all":
		group.need = len(group.members)
	case "any":
		group.need = 1
	default:
		need, err := strconv.ParseUint(words[1], 10, 16)
		if group.need = int(need); err != nil || group.need < 1 || group.need > len(group.members) {
			return fmt.Errorf("expected all, any or a number from 1 to %d, not %+.20q", len(group.members), words[1])
		}
	}
	return p.define(words[0], group)
}

func (p *policyParser) parseQuorum(words []string) (err error) {
	switch {
	case len(words) != 1:
		return errors.New("expected quorum NAME")
	case p.hasQuorum:
		return errors.New("a policy has only one quorum line")
	case words[0] != noQuorum:
		p.quorum, err = p.lookUp(words[0])
	}
	p.hasQuorum = true
	return err
}

func (p *policyParser) define(name string, m *member) error {
	if name == noQuorum || p.names[name] != nil {
		return fmt.Errorf("the name %+.70q is taken", name)
	}
	p.names[name] = m
	return nil
}

func (p *policyParser) lookUp(name string) (*member, error) {
	m, ok := p.names[name]
	if !ok {
		return nil, fmt.Errorf("no earlier line defines a witness or group %+.70q", name)
	}
	return m, nil
}
