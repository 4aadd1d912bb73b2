package render

import (
	"fmt"
	"os"
	"strings"
	"sync"

	"golang.org/x/term"
)

// Progress shows how far a run on many resources has got. On a terminal it keeps a bar on the
// last line, and elsewhere it writes only whole lines. It is safe for concurrent use.
type Progress struct {
	printer *Printer
	hasBar  bool
	total   int

	mu                    sync.Mutex
	running, done, failed int
	// note is the last message, which follows the bar.
	note string
}

// NewProgress returns the progress of a run on total resources.
func NewProgress(printer *Printer, total int) *Progress {
	return &Progress{printer: printer, total: total, hasBar: IsTerminal(printer.Out) && os.Getenv("TERM") != "dumb"}
}

// Started counts a resource as running.
func (p *Progress) Started() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running++
	p.drawBar()
}

// Ended counts a running resource as done or, given an error, as failed. Beside a bar, only a failure gets a line.
func (p *Progress) Ended(name string, err error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.running--
	p.eraseBar()
	if err != nil {
		p.failed++
		p.printer.Line(Red, "[%d/%d] %s failed", p.done+p.failed, p.total, name)
	} else {
		p.done++
	}
	if err == nil && !p.hasBar && p.passedATenth() {
		p.printer.Line(Faint, "%s", p.bar())
	}
	p.drawBar()
}

// passedATenth reports whether the last resource to end completed another tenth of the run, so that a log gets ten lines at most.
func (p *Progress) passedATenth() bool {
	const parts = 10
	ended := p.done + p.failed
	return ended*parts/p.total > (ended-1)*parts/p.total
}

// Say writes a line above the bar.
func (p *Progress) Say(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.eraseBar()
	p.printer.Line(Faint, "%s", message)
	p.drawBar()
}

// Note shows a message beside the bar until the next one comes. Where there is no bar it is dropped.
func (p *Progress) Note(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.note = "  " + Escape(message)
	p.drawBar()
}

// Close takes the bar away.
func (p *Progress) Close() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.eraseBar()
	p.hasBar = false
}

func (p *Progress) bar() string {
	const width = 20
	filled := (p.done + p.failed) * width / max(p.total, 1)
	text := fmt.Sprintf("[%s%s] %d of %d done", strings.Repeat("#", filled), strings.Repeat("-", width-filled), p.done, p.total)
	if p.running > 0 {
		text += fmt.Sprintf(", %d running", p.running)
	}
	if p.failed > 0 {
		text += fmt.Sprintf(", %d failed", p.failed)
	}
	return text
}

func (p *Progress) drawBar() {
	if !p.hasBar {
		return
	}
	// A line that wrapped could not be erased.
	width := 80
	if file, isFile := p.printer.Out.(*os.File); isFile {
		if columns, _, err := term.GetSize(int(file.Fd())); err == nil && columns > 0 {
			width = columns
		}
	}
	p.eraseBar()
	fmt.Fprintf(p.printer.Out, "%.*s", width-1, p.bar()+p.note)
}

func (p *Progress) eraseBar() {
	if p.hasBar {
		fmt.Fprint(p.printer.Out, "\r\x1b[K")
	}
}
