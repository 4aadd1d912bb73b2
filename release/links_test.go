package release

import (
	"io/fs"
	"net/url"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"
)

var (
	fencedCode = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	codeSpan   = regexp.MustCompile("``.*?``|`[^`\n]*`")
	// linkTarget finds the target of an inline link or an image, or that of a link's definition.
	linkTarget = regexp.MustCompile(`(?m)\]\(<?([^)\s>]+)[^)]*\)|^\[[^\]]+\]: +(\S+)`)
	heading    = regexp.MustCompile(`(?m)^#{1,6} +(.+?) *$`)
	// notInAnchor is what GitHub drops from a heading to make its anchor: the targets of links, and punctuation.
	notInAnchor = regexp.MustCompile(`\]\([^)]*\)|[^\p{L}\p{N}_ -]`)
)

func anchors(page string) (found []string) {
	repeats := map[string]int{}
	for _, match := range heading.FindAllStringSubmatch(fencedCode.ReplaceAllString(page, ""), -1) {
		anchor := strings.ReplaceAll(strings.ToLower(notInAnchor.ReplaceAllString(match[1], "")), " ", "-")
		if repeats[anchor]++; repeats[anchor] > 1 {
			anchor += "-" + strconv.Itoa(repeats[anchor]-1)
		}
		found = append(found, anchor)
	}
	return found
}

// resolves reports whether a link on a page leads to a file, and to a heading in it. A link to another site is not followed.
func resolves(files fs.FS, page, link string) bool {
	target, err := url.Parse(link)
	if err != nil || target.IsAbs() {
		return err == nil
	}
	if target.Path != "" {
		page = path.Join(path.Dir(page), target.Path)
	}
	if target.Fragment == "" || path.Ext(page) != ".md" {
		_, err := fs.Stat(files, page)
		return err == nil
	}
	text, err := fs.ReadFile(files, page)
	return err == nil && slices.Contains(anchors(string(text)), target.Fragment)
}

// brokenLinks returns "PAGE: LINK" for each link that leads nowhere, and counts all links.
func brokenLinks(t *testing.T, files fs.FS) (broken []string, links int) {
	t.Helper()
	err := fs.WalkDir(files, ".", func(page string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		// make dist unpacks copies of the pages, without the source files that they link to.
		if entry.IsDir() && (page == "dist" || page != "." && strings.HasPrefix(entry.Name(), ".")) {
			return fs.SkipDir
		}
		if path.Ext(page) != ".md" {
			return nil
		}
		text, err := fs.ReadFile(files, page)
		prose := codeSpan.ReplaceAllString(fencedCode.ReplaceAllString(string(text), ""), "code")
		for _, match := range linkTarget.FindAllStringSubmatch(prose, -1) {
			links++
			if link := match[1] + match[2]; !resolves(files, page, link) {
				broken = append(broken, page+": "+link)
			}
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return broken, links
}

func TestEveryLinkInTheManualResolves(t *testing.T) {
	broken, links := brokenLinks(t, os.DirFS(".."))
	if len(broken) > 0 || links == 0 {
		t.Errorf("%d of %d links lead nowhere:\n%s", len(broken), links, strings.Join(broken, "\n"))
	}
}

func TestBrokenLinksAreFound(t *testing.T) {
	broken, _ := brokenLinks(t, fstest.MapFS{
		"README.md": {Data: []byte("# Top\n[a](#top) [b](docs) [`c`](docs/a.md#what---yes-refuses) [d](docs/a.md#twice-1) [e](https://example.com/x#y) `[f](code.md)`\n" +
			"[g](gone.md) [h](#gone) [i](docs/a.md#comment) [j](docs/a.md#twice-2)\n\n[k]: defined.md\n")},
		"docs/a.md": {Data: []byte("## What `--yes` refuses\n## Twice\n## Twice\n```sh\n# comment\n[a](fenced.md)\n```\n[b](../README.md#top) [c](README.md)\n")},
	})
	want := []string{"README.md: gone.md", "README.md: #gone", "README.md: docs/a.md#comment", "README.md: docs/a.md#twice-2", "README.md: defined.md", "docs/a.md: README.md"}
	if !slices.Equal(broken, want) {
		t.Errorf("got %q\nwant %q", broken, want)
	}
}
