package golden

import (
	"os"
	"strings"
	"testing"
)

// CheckSection is [Check] for the generated part of a Markdown page, which lies between two comments
// that name it. The rest of the page is written by hand.
func CheckSection(t testing.TB, file, name, got string) {
	t.Helper()
	page, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	start, end := "<!-- make golden writes the "+name+" from here. -->\n", "<!-- End of the "+name+". -->\n"
	before, rest, hasStart := strings.Cut(string(page), start)
	_, after, hasEnd := strings.Cut(rest, end)
	if !hasStart || !hasEnd {
		t.Fatalf("%s must have these two lines:\n%s%s", file, start, end)
	}
	Check(t, file, before+start+"\n"+strings.TrimSpace(got)+"\n\n"+end+after)
}
