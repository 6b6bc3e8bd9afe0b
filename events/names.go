package events

import "strings"

// An alphabet is the rule for one type of text: a letter or digit, and then
// letters, digits and marks.
type alphabet struct {
	marks string
	most  int
	about string
}

var (
	names   = alphabet{"._:-", 64, "a name of 1 to 64 letters, digits and . _ : - that starts with a letter or digit"}
	origins = alphabet{"._:/-", 128, "1 to 128 letters, digits and . _ : / - that start with a letter or digit"}
	// A vkey is an origin, a key hash and base64. Whether those fit is a matter of the genesis.
	vkeys = alphabet{"._:/-+=", MaxEntrySize, "a signed-note verifier key"}
)

func (a *alphabet) spells(text string) bool {
	for i := range len(text) {
		c := text[i]
		alphanumeric := c-'0' <= 9 || (c|0x20)-'a' <= 'z'-'a'
		if !alphanumeric && (i == 0 || strings.IndexByte(a.marks, c) < 0) {
			return false
		}
	}
	return text != "" && len(text) <= a.most
}

// IsName reports whether text can be a server, match, player, variant or tag in an entry.
func IsName(text string) bool { return names.spells(text) }

// IsOrigin reports whether text can be the name of a log.
func IsOrigin(text string) bool { return origins.spells(text) }
