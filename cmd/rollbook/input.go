package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rollbook/rollbook/events/trust"
	"github.com/rollbook/rollbook/events/verify"
	"github.com/rollbook/rollbook/ledger/tiles"
	"github.com/rollbook/rollbook/projector/mat"
)

// gamePath matches the paths of a game's page, of its state and of its record.
var gamePath = regexp.MustCompile(`^(.*?)(?:/v1)?/games/0*(\d+)(/record)?/?$`)

// gameURL returns the server and the game that a URL is of.
func gameURL(place string) (server, game string, isRecord, ok bool) {
	u, err := url.Parse(place)
	if err != nil || !isURL(place) {
		return "", "", false, false
	}
	parts := gamePath.FindStringSubmatch(u.Path)
	if parts == nil {
		return "", "", false, false
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: parts[1]}).String(), parts[2], parts[3] != "", true
}

// openLog is [tiles.Open], with the next step for someone who names one game.
func openLog(place string) (*tiles.Reader, error) {
	if server, game, _, ok := gameURL(place); ok {
		return nil, fmt.Errorf("this URL is of one game, not of a log; give %s for the log, or run: rollbook verify %s/v1/games/%s/record", server, server, game)
	}
	reader, err := tiles.Open(place)
	if info, _ := os.Stat(place); err != nil && info != nil && info.Mode().IsRegular() {
		text, _ := readFile(place, verify.MaxRecordSize)
		if _, notRecord := verify.ParseRecord(text); notRecord == nil {
			return nil, fmt.Errorf("%s is the record of one game, not a log; run: rollbook verify %s", place, place)
		}
	}
	return reader, err
}

// loadRecord reads a record from a file, a URL or standard input. If it finds
// none, it says what the place is instead.
func loadRecord(ctx context.Context, place string) (*verify.Record, error) {
	name, text, err := readPlace(ctx, place)
	if err == nil {
		var record *verify.Record
		if record, err = verify.ParseRecord(text); err == nil {
			return record, nil
		}
	}
	_, unreached := errors.AsType[*url.Error](err)
	_, notCheckpoint := trust.Peek(text)
	server, game, isRecord, isGame := gameURL(place)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case unreached:
		return nil, fmt.Errorf("%w; check the address, or cut the record from a mirror with rollbook record", err)
	case isGame && !isRecord:
		return nil, fmt.Errorf("%s is a game's page, not its record; run: rollbook verify %s/v1/games/%s/record", name, server, game)
	case notCheckpoint == nil, !isGame && isLog(ctx, place):
		return nil, fmt.Errorf("%s is a log, not a record; check all of it with rollbook audit, or cut one game from it with rollbook record", name)
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: there is no such file; give a record's path, its URL with http:// or https://, or - for standard input", name)
	case errors.Is(err, verify.ErrNotJSON) && bytes.HasPrefix(bytes.TrimLeft(text, "\ufeff \t\r\n"), []byte("<")):
		err = errors.New("this is a web page, not a record")
	case errors.Is(err, verify.ErrNotJSON) && len(bytes.TrimSpace(text)) == 0:
		err = errors.New("it is empty")
	}
	return nil, fmt.Errorf("%s: %w; get the record from the game's page, or cut it from a log with rollbook record", name, err)
}

func isLog(ctx context.Context, place string) bool {
	reader, err := tiles.Open(place)
	if err != nil {
		return false
	}
	note, err := reader.Checkpoint(ctx)
	if err == nil {
		_, err = trust.Peek(note)
	}
	return err == nil
}

// readPlace returns a place's name for messages, and as much of it as a record can be.
func readPlace(ctx context.Context, place string) (name string, text []byte, err error) {
	switch {
	case place == "-":
		text, err = readStdin(ctx)
		return "standard input", text, err
	case isURL(place):
		return download(ctx, place)
	}
	text, err = readFile(place, verify.MaxRecordSize)
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		err = failed.Err
	}
	return place, text, err
}

// readTranscript reads a .mat file, or standard input for the name -.
func readTranscript(ctx context.Context, path string) ([]*mat.Game, error) {
	var text []byte
	var err error
	if path == "-" {
		text, err = readStdin(ctx)
	} else {
		text, err = readFile(path, 2*mat.MaxSize+4) // in UTF-16, the longest has twice as many bytes
	}
	if err != nil {
		return nil, err
	}
	games, err := mat.Read(bytes.NewReader(text))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return games, nil
}

// readStdin gives up at Ctrl-C, which a read from a terminal would sit out.
func readStdin(ctx context.Context) ([]byte, error) {
	var text []byte
	done := make(chan error, 1)
	go func() {
		var err error
		text, err = io.ReadAll(io.LimitReader(os.Stdin, verify.MaxRecordSize+1))
		done <- err
	}()
	select {
	case err := <-done:
		return text, err
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func download(ctx context.Context, address string) (name string, text []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return address, nil, err
	}
	name = request.URL.Redacted()
	response, err := (&http.Client{Timeout: 2 * time.Minute}).Do(request)
	if err != nil {
		return name, nil, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusOK {
		text, err = io.ReadAll(io.LimitReader(response.Body, verify.MaxRecordSize+1))
		return name, text, err
	}
	var problem struct {
		Detail string `json:"detail"`
	}
	answer := strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", http.StatusText(response.StatusCode)))
	if json.UnmarshalRead(io.LimitReader(response.Body, 1<<16), &problem) == nil && problem.Detail != "" {
		answer += fmt.Sprintf(", %.200q", problem.Detail)
	}
	return name, nil, fmt.Errorf("the server answers %s", answer)
}
