package events

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// A speller reads or writes the one valid spelling of an entry. The grammar in
// spelling.go is written once against it, so what is written is exactly what is
// read, and both directions check the same ranges.
//
// After the first error a reader has no input left, so every loop ends.
type speller struct {
	reading bool
	quiet   bool   // nobody will read the error
	b       []byte // the input, or the output so far
	at      int    // how much of the input is read
	field   [2]int // where in b the newest key is, with its punctuation
	err     error
}

var errMisspelt = errors.New("misspelt")

func (s *speller) rest() []byte { return s.b[s.at:] }

// place is where in b the next text is read or written.
func (s *speller) place() int {
	if s.reading {
		return s.at
	}
	return len(s.b)
}

func (s *speller) fail(format string, args ...any) {
	if s.err != nil {
		return
	}
	s.at = len(s.b)
	if s.quiet {
		s.err = errMisspelt
		return
	}
	s.err = fmt.Errorf(format, args...)
	if name := bytes.Trim(s.b[s.field[0]:s.field[1]], `{},":`); len(name) > 0 {
		s.err = fmt.Errorf("%s: %w", name, s.err)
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
	end := s.at + len(text)
	if end > len(s.b) || string(s.b[s.at:end]) != text {
		return false
	}
	s.at = end
	return true
}

// maybeMark is maybe for one byte.
func (s *speller) maybeMark(mark byte, wanted bool) bool {
	if s.reading {
		if wanted = s.at < len(s.b) && s.b[s.at] == mark; wanted {
			s.at++
		}
	} else if wanted {
		s.b = append(s.b, mark)
	}
	return wanted
}

func (s *speller) mark(mark byte) {
	if !s.maybeMark(mark, true) {
		s.unexpected(string(mark))
	}
}

func (s *speller) unexpected(want string) {
	rest := s.rest()
	if len(rest) == 0 {
		s.fail("expected %s, but the entry ends", want)
		return
	}
	s.fail("expected %s, found %+q", want, rest[:min(len(rest), 16)])
}

// key is the start of a field, punctuation included.
func (s *speller) key(key string) {
	if !s.optional(key, true) {
		s.field = [2]int{}
		s.unexpected(key)
	}
}

// optional is the start of a field that may be left out.
func (s *speller) optional(key string, present bool) bool {
	start := s.place()
	if !s.maybe(key, present) {
		return false
	}
	s.field = [2]int{start, start + len(key)}
	return true
}

// list spells [a,b,…] of at most limit items. A writer has n of them.
func (s *speller) list(n, limit int, item func(i int)) {
	s.mark('[')
	for i := 0; s.err == nil && !s.maybeMark(']', i == n); i++ {
		if i == limit {
			s.fail("expected at most %d items", limit)
			return
		}
		if i > 0 {
			s.mark(',')
		}
		item(i)
	}
}

func (s *speller) pair(item func(i int)) {
	s.mark('[')
	item(0)
	s.mark(',')
	item(1)
	s.mark(']')
}

// maxDigits is enough for [MaxInt], and too few to overflow.
const maxDigits = 17

func integer[T ~int8 | ~int | ~int64](s *speller, v *T, least, most int64) {
	x, ok := int64(*v), true
	if s.reading {
		digits, n := s.rest(), 0
		digits = digits[:min(len(digits), maxDigits)]
		for x = 0; n < len(digits) && digits[n]-'0' <= 9; n++ {
			x = x*10 + int64(digits[n]-'0')
		}
		ok = n == 1 || n > 1 && digits[0] != '0'
		s.at, *v = s.at+n, T(x)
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
	s.mark('"')
	rest := s.rest()
	end := bytes.IndexByte(rest, '"')
	if end < 0 {
		s.fail("the string does not end")
		return nil
	}
	s.at += end + 1
	return rest[:end]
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
	rest, end := s.rest(), 2*len(v)+1
	if len(rest) <= end || rest[0] != '"' || rest[end] != '"' || unhex(v, rest[1:end]) != nil {
		s.fail("%w", hexError(len(v)))
		return
	}
	s.at += end + 1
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
