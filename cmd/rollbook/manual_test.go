package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rollbook/rollbook/internal/testenv"
)

// manual returns the text of each page by its path, with code in fences left out.
func manual(t *testing.T) map[string]string {
	top, _ := filepath.Glob(filepath.Join(testenv.Root(t), "*.md"))
	docs, _ := filepath.Glob(filepath.Join(testenv.Root(t), "docs", "*.md"))
	pages := map[string]string{}
	for _, path := range slices.Concat(top, docs) {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		pages[path] = regexp.MustCompile("(?ms)^```(go|ts|python|sql).*?^```").ReplaceAllString(string(text), "")
	}
	if len(docs) == 0 {
		t.Fatal("docs has no page")
	}
	return pages
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manual(t)
	for path, text := range pages {
		for _, link := range regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`).FindAllStringSubmatch(text, -1) {
			target := path
			if link[1] != "" {
				target = filepath.Join(filepath.Dir(path), link[1])
			}
			if _, err := os.Stat(target); err != nil || link[2] != "" && !slices.Contains(anchors(pages[target]), link[2]) {
				t.Errorf("%s: the link [%s leads nowhere", filepath.Base(path), link[0])
			}
		}
	}
}

// anchors returns the names that GitHub gives a page's headings.
func anchors(text string) (names []string) {
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(text, -1) {
		name := regexp.MustCompile(`[^\w -]`).ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

func TestTheManualsCallsAreOnesThatTheProgramTakes(t *testing.T) {
	calls := 0
	for path, text := range manual(t) {
		text = strings.ReplaceAll(text, "\\\n", "")
		for _, line := range regexp.MustCompile(`(?m)^ {4}(\w+=\$\()?rollbook .*$`).FindAllString(text, -1) {
			calls++
			if err := parseCall(line); err != nil {
				t.Errorf("%s: %s: %v", filepath.Base(path), line, err)
			}
		}
	}
	if calls == 0 {
		t.Error("no page has a call")
	}
}
