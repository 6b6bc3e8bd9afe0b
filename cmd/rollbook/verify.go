package main

import (
	"cmp"
	"fmt"
	"os"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/projector/mat"
)

func init() { commands = append(commands, newVerify) }

type verifyFlags struct {
	trust        *trustFlags
	require, mat string
	json         bool
}

func newVerify() *cobra.Command {
	var f verifyFlags
	c := &cobra.Command{
		Use:   "verify FILE|URL",
		Short: "Check one game's record",
		Long: `Check one game's record: that it is a true copy, and that every roll and move in it
is right. A file needs no network. The name - reads standard input.

The exit status is 0 if the game is verified, 1 if it has failed or differs from
--mat, 2 if the record cannot be read, and 3 if the game is open, withheld,
unproven or below the required grade.

With --json, end is null unless the record shows a reveal, and game is null too
if the record is not a true copy.`,
		Example: `  rollbook verify game-41.json
  rollbook verify game-41.json --mat my-match.mat
  rollbook verify https://dice.example/v1/games/41/record --policy dice.policy --require proven`,
		Args: cobra.ExactArgs(1),
		RunE: func(c *cobra.Command, args []string) error { return f.run(c, args[0]) },
	}
	f.trust = addTrustFlags(c)
	c.Flags().StringVar(&f.require, "require", verify.Asserted.String(), "the lowest `GRADE` of precedence to accept: asserted, signed or proven")
	c.Flags().StringVar(&f.mat, "mat", "", "compare the game with your own transcript of the match, in this .mat `FILE`")
	c.Flags().BoolVar(&f.json, "json", false, "print one JSON object")
	_ = c.RegisterFlagCompletionFunc("require", cobra.FixedCompletions([]string{"asserted", "signed", "proven"}, cobra.ShellCompDirectiveNoFileComp))
	return c
}

func (f *verifyFlags) run(c *cobra.Command, place string) error {
	var least verify.Grade
	if err := least.UnmarshalText([]byte(f.require)); err != nil {
		return fmt.Errorf("--require: %w", err)
	}
	t, err := f.trust.load()
	if err != nil {
		return err
	}
	var transcript []*mat.Game
	if c.Flags().Changed("mat") {
		if transcript, err = readTranscript(c.Context(), f.mat); err != nil {
			return fmt.Errorf("--mat: %w; give the .mat file that your site or program exports", err)
		}
	}
	record, err := loadRecord(c.Context(), place)
	if err != nil {
		return err
	}
	result := verify.Check(record, t)
	if _, asked, _, ok := gameURL(place); ok && result.Game != nil && asked != strconv.FormatInt(result.Game.ID, 10) {
		return fmt.Errorf("the server was asked for game %s, and sent the record of game %d; cut the record from a log with rollbook record", asked, result.Game.ID)
	}
	o := outcome{ResultJSON: result.JSON(), words: result.Explain(), status: statusOf(result.Verdict)}
	if o.status == nil && result.Grade < least {
		o.object(exitUndecided, fmt.Sprintf("The precedence is %s, which is below the %s that --require asks for.", result.Grade, least))
	}
	if transcript != nil && result.Game != nil {
		entries, err := record.Parse()
		if err != nil {
			return err
		}
		o.compared(mat.Compare(transcript, entries))
	}
	return cmp.Or(printOutcome(f.json, o, o.words), o.status)
}

// An outcome is a result with what the flags add to it.
type outcome struct {
	verify.ResultJSON
	Mat *comparison `json:"mat,omitzero"`

	words  string
	status error
}

type comparison struct {
	Agrees     bool            `json:"agrees"`
	Agreement  *mat.Agreement  `json:"agreement,omitzero"`
	Difference *mat.Difference `json:"difference,omitzero"`
}

// object puts the reason for an exit status first, where it cannot be missed.
func (o *outcome) object(status exitStatus, reason string) {
	o.words, o.status = reason+"\n\n"+o.words, status
}

func (o *outcome) compared(agreement mat.Agreement, difference *mat.Difference) {
	if difference != nil {
		o.Mat = &comparison{Difference: difference}
		o.object(exitFault, fmt.Sprintf("The log and your transcript disagree: %v.", difference))
		return
	}
	o.Mat = &comparison{Agrees: true, Agreement: &agreement}
	o.words += "\n" + agreement.String() + "\n"
}

// statusOf returns the exit status of a verdict, as in section 7 of docs/protocol.md.
func statusOf(v verify.Verdict) error {
	switch v {
	case verify.Verified:
		return nil
	case verify.Failed:
		return exitFault
	default:
		return exitUndecided
	}
}

// printOutcome prints keys as a line of JSON, or else words.
func printOutcome(asJSON bool, keys any, words string) error {
	if asJSON {
		line, err := json.Marshal(keys, jsontext.AllowInvalidUTF8(true)) // a fault may name a file
		if err != nil {
			return err
		}
		words = string(line) + "\n"
	}
	_, err := os.Stdout.WriteString(words)
	return err
}
