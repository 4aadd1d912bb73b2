package render

import (
	"errors"
	"strings"
	"testing"
)

func TestProgressInALogTakesTenLinesAndOneForEachFailure(t *testing.T) {
	var log strings.Builder
	progress := NewProgress(&Printer{Out: &log}, 1000)
	progress.Started()
	progress.Ended("web\nx", errors.New("refused"))
	for range 999 {
		progress.Started()
		progress.Ended("other", nil)
	}
	lines := strings.Split(strings.TrimSpace(log.String()), "\n")
	if len(lines) != 11 || lines[0] != `[1/1000] web\nx failed` || lines[10] != "[####################] 999 of 1000 done, 1 failed" {
		t.Errorf("got:\n%s", &log)
	}
}

func TestProgressOnATerminalRedrawsOneLine(t *testing.T) {
	var screen strings.Builder
	progress := &Progress{printer: &Printer{Out: &screen}, hasBar: true, total: 2}
	progress.Started()
	progress.Started()
	progress.Ended("a", nil)
	if !strings.HasSuffix(screen.String(), "\r\x1b[K[##########----------] 1 of 2 done, 1 running") {
		t.Errorf("got %q", &screen)
	}
	progress.Close()
	if strings.Contains(screen.String(), "\n") || !strings.HasSuffix(screen.String(), "\r\x1b[K") {
		t.Errorf("got %q", &screen)
	}
}
