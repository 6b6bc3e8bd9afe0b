package verify

// Counts count a log's games by verdict, and the verified ones by grade.
type Counts struct {
	Games struct {
		Verified int64 `json:"verified"`
		Failed   int64 `json:"failed"`
		Withheld int64 `json:"withheld"`
		Open     int64 `json:"open"`
	} `json:"games"`
	Precedence struct {
		Proven   int64 `json:"proven"`
		Signed   int64 `json:"signed"`
		Asserted int64 `json:"asserted"`
	} `json:"precedence"`
	Anchors int64 `json:"anchors"`
}

func (c *Counts) verdict(v Verdict) *int64 {
	switch v {
	case Verified:
		return &c.Games.Verified
	case Failed:
		return &c.Games.Failed
	case Withheld:
		return &c.Games.Withheld
	default:
		return &c.Games.Open
	}
}

func (c *Counts) grade(g Grade) *int64 {
	return [...]*int64{&c.Precedence.Asserted, &c.Precedence.Signed, &c.Precedence.Proven}[g]
}
