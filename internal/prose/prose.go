// Package prose lays out the plain text that tells people a verdict.
package prose

import (
	"fmt"
	"strings"
)

// width is the column past which lines are broken, where they have a space.
const width = 80

// A Page is text under construction. The zero Page is empty.
type Page struct{ b strings.Builder }

// Paragraph adds text after an empty line.
func (p *Page) Paragraph(format string, args ...any) {
	if p.b.Len() > 0 {
		p.b.WriteByte('\n')
	}
	p.wrap("", "", fmt.Sprintf(format, args...))
}

// Item adds an item to the list under the newest paragraph.
func (p *Page) Item(format string, args ...any) {
	p.wrap("  - ", "    ", fmt.Sprintf(format, args...))
}

func (p *Page) wrap(first, later, text string) {
	line, empty := first, true
	for word := range strings.FieldsSeq(text) {
		switch {
		case empty:
		case len(line)+1+len(word) > width:
			p.b.WriteString(line + "\n")
			line = later
		default:
			line += " "
		}
		line, empty = line+word, false
	}
	p.b.WriteString(line + "\n")
}

func (p *Page) String() string { return p.b.String() }

// Count returns a number with its noun, such as "1 entry" or "2 entries".
func Count[N int | int64](n N, noun string) string {
	switch stem, y := strings.CutSuffix(noun, "y"); {
	case n == 1:
		return "1 " + noun
	case y:
		return fmt.Sprintf("%d %sies", n, stem)
	default:
		return fmt.Sprintf("%d %ss", n, noun)
	}
}
