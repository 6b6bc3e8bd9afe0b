package events

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A speller reads or writes the one valid spelling of an entry. The grammar in
// spelling.go is written once against it, so what is written is exactly what is
// read, and both directions check the same ranges.
//
// After the first error a reader has no input left, so every loop ends.
type speller struct {
	reading bool
	b       []byte // the input that is left, or the output so far
	field   string // the newest key, with its punctuation
	err     error
}

func (s *speller) fail(format string, args ...any) {
	if s.err != nil {
		return
	}
	s.err = fmt.Errorf(format, args...)
	if name := strings.Trim(s.field, `{},":`); name != "" {
		s.err = fmt.Errorf("%s: %w", name, s.err)
	}
	if s.reading {
		s.b = nil
	}
}

// maybe reads text if it comes next, or writes it if wanted, and reports whether it did.
func (s *speller) maybe(text string, wanted bool) bool {
	if !s.reading {
		if wanted {
			s.b = append(s.b, text...)
		}
		return wanted
	}
	if len(s.b) < len(text) || string(s.b[:len(text)]) != text {
		return false
	}
	s.b = s.b[len(text):]
	return true
}

func (s *speller) literal(text string) {
	if !s.maybe(text, true) {
		s.unexpected(text)
	}
}

func (s *speller) unexpected(want string) {
	if len(s.b) == 0 {
		s.fail("expected %s, but the entry ends", want)
		return
	}
	s.fail("expected %s, found %+q", want, s.b[:min(len(s.b), 16)])
}

// key is the start of a field, punctuation included.
func (s *speller) key(key string) {
	s.field = ""
	s.literal(key)
	s.field = key
}

// optional is the start of a field that may be left out.
func (s *speller) optional(key string, present bool) bool {
	if !s.maybe(key, present) {
		return false
	}
	s.field = key
	return true
}

// list spells [a,b,…] of at most limit items. A writer has n of them.
func (s *speller) list(n, limit int, item func(i int)) {
	s.literal("[")
	for i := 0; s.err == nil && !s.maybe("]", i == n); i++ {
		if i == limit {
			s.fail("expected at most %d items", limit)
			return
		}
		if i > 0 {
			s.literal(",")
		}
		item(i)
	}
}

func (s *speller) pair(item func(i int)) {
	s.literal("[")
	item(0)
	s.literal(",")
	item(1)
	s.literal("]")
}

// maxDigits is enough for [MaxInt], and too few to overflow.
const maxDigits = 17

func integer[T ~int8 | ~int | ~int64](s *speller, v *T, least, most int64) {
	x, ok := int64(*v), true
	if s.reading {
		n := 0
		for x = 0; n < len(s.b) && n < maxDigits && s.b[n]-'0' <= 9; n++ {
			x = x*10 + int64(s.b[n]-'0')
		}
		ok = n == 1 || n > 1 && s.b[0] != '0'
		s.b, *v = s.b[n:], T(x)
	} else {
		s.b = strconv.AppendInt(s.b, x, 10)
	}
	switch {
	case !ok:
		s.fail("expected a plain integer from %d to %d", least, most)
	case x < least || x > most:
		s.fail("expected %d to %d, not %d", least, most, x)
	}
}

// quoted reads a string's bytes, undecoded.
func (s *speller) quoted() []byte {
	s.literal(`"`)
	end := bytes.IndexByte(s.b, '"')
	if end < 0 {
		s.fail("the string does not end")
		return nil
	}
	text := s.b[:end]
	s.b = s.b[end+1:]
	return text
}

func (s *speller) quote(text string) {
	s.b = append(append(append(s.b, '"'), text...), '"')
}

func (s *speller) text(v *string, rule *alphabet) {
	if s.reading {
		*v = string(s.quoted())
	} else {
		s.quote(*v)
	}
	if !rule.spells(*v) {
		s.fail("expected %s, not %+.70q", rule.about, *v)
	}
}

func word[T ~string](s *speller, v *T, words []T) {
	if s.reading {
		text := s.quoted()
		for _, w := range words {
			if string(text) == string(w) {
				*v = w
				return
			}
		}
		*v = T(text)
	} else {
		s.quote(string(*v))
		if slices.Contains(words, *v) {
			return
		}
	}
	s.fail("expected one of %v, not %+.70q", words, *v)
}

// hex is a field of exactly len(v) bytes.
func (s *speller) hex(v []byte) {
	if !s.reading {
		s.b = append(hex.AppendEncode(append(s.b, '"'), v), '"')
		return
	}
	end := 2*len(v) + 1
	if len(s.b) <= end || s.b[0] != '"' || s.b[end] != '"' || unhex(v, s.b[1:end]) != nil {
		s.fail("%w", hexError(len(v)))
		return
	}
	s.b = s.b[end+1:]
}

// hexBetween is a field of least to most bytes.
func (s *speller) hexBetween(v *Hex, least, most int) {
	if !s.reading {
		s.hex(*v)
	} else if err := v.UnmarshalText(s.quoted()); err != nil {
		s.fail("%w", err)
	}
	switch n := len(*v); {
	case least == most && n != least:
		s.fail("%w", hexError(least))
	case n < least || n > most:
		s.fail("expected %d to %d bytes in hex, not %d", least, most, n)
	}
}

func (s *speller) base64(v *[]byte) {
	if !s.reading {
		s.quote(base64.StdEncoding.EncodeToString(*v))
		return
	}
	text := string(s.quoted())
	var err error
	*v, err = base64.StdEncoding.DecodeString(text)
	if err != nil || base64.StdEncoding.EncodeToString(*v) != text {
		s.fail("expected padded standard base64")
	}
}
