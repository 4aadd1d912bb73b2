package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"slices"

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/input"
	"github.com/ccpatch/ccpatch/internal/render"
	"github.com/ccpatch/ccpatch/internal/textfile"
	"github.com/ccpatch/ccpatch/launchtemplate"
	"github.com/ccpatch/ccpatch/live"
)

const (
	// maxBatchLine has room for three documents of the largest size.
	maxBatchLine = 3 * document.MaxSize
	// batchConcurrency is how many lines may wait for AWS at once.
	batchConcurrency = 8
	batchBuffer      = 256 << 10
	// batchGCPercent has the collector run seldom: each run walks all the schemas, and a line leaves nothing behind.
	batchGCPercent = 300
)

// batch answers lines in order. Those that read AWS run side by side; the others need no goroutine.
type batch struct {
	*app
	// shared holds the flags that apply to every line.
	shared   ccpatch.Request
	offline  *live.Client
	flags    render.Flags
	answers  *bufio.Writer
	encoder  *json.Encoder
	waiting  []chan answer
	answered int
	failed   bool
}

type answer struct {
	line int
	plan *live.Planned
	err  error
}

func (a *app) planBatch(ctx context.Context, name string, shared ccpatch.Request) error {
	if _, err := a.schemas(ctx); err != nil {
		return err
	}
	file, err := a.files.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	if os.Getenv("GOGC") == "" {
		defer debug.SetGCPercent(debug.SetGCPercent(batchGCPercent))
	}
	b := &batch{app: a, shared: shared, offline: launchtemplate.Offline(a.allowValues...), answers: bufio.NewWriterSize(a.stdout, batchBuffer)}
	// A line has its own declarations, so of the flags that a fix can name, only these apply.
	b.flags = func(name string) bool {
		return slices.Contains([]string{"allow-loss", "allow-value", "prune", "ignore"}, name)
	}
	b.encoder = json.NewEncoder(b.answers)
	b.encoder.SetEscapeHTML(false)
	lines := bufio.NewReaderSize(textfile.NewReader(flushingReader{ctx, file, b}), batchBuffer)
	for number := 1; err == nil; number++ {
		var line []byte
		line, err = readLine(lines)
		line = bytes.TrimSpace(line)
		if errors.Is(err, errLongLine) {
			b.settle(0)
			b.write(answer{line: number, err: err})
			err = nil
		} else if len(line) > 0 {
			b.answer(ctx, number, line)
		}
	}
	if flushErr := b.flush(); flushErr != nil || !errors.Is(err, io.EOF) {
		return cmp.Or(flushErr, textfile.Named(input.Label(name), err))
	}
	switch {
	case b.answered == 0:
		return textfile.Named(input.Label(name), errEmptyBatch)
	case b.failed:
		return exitError
	}
	return nil
}

// flushingReader sends the answers so far before it waits for more input, so that a caller can converse.
type flushingReader struct {
	ctx    context.Context
	source io.Reader
	batch  *batch
}

func (r flushingReader) Read(buffer []byte) (int, error) {
	if err := cmp.Or(r.batch.flush(), r.ctx.Err()); err != nil {
		return 0, err
	}
	return r.source.Read(buffer)
}

var (
	errLongLine    = fmt.Errorf("the line is longer than the limit of %d MiB", maxBatchLine>>20)
	errEndlessLine = fmt.Errorf("a line has not ended after %d MiB, and the limit is %d MiB", textfile.MaxStream>>20, maxBatchLine>>20)
	errEmptyBatch  = errors.New(`is empty; --batch takes one JSON object a line, with "type", "desired", and "live" or "identifier"`)
)

// readLine returns the next line, which is valid until the next call. It skips one that is too long, unless that seems to have no end.
func readLine(lines *bufio.Reader) ([]byte, error) {
	line, err := lines.ReadSlice('\n')
	if !errors.Is(err, bufio.ErrBufferFull) {
		return line, err
	}
	var pieces textfile.Pieces
	for length := len(line); ; length += len(line) {
		if length <= maxBatchLine {
			_, _ = pieces.Write(line) // It never fails.
		}
		hasEnded := !errors.Is(err, bufio.ErrBufferFull)
		switch {
		case length > textfile.MaxStream:
			return nil, errEndlessLine
		case hasEnded && length > maxBatchLine:
			return nil, errLongLine
		case hasEnded:
			var whole bytes.Buffer
			pieces.MoveTo(&whole)
			return whole.Bytes(), err
		}
		line, err = lines.ReadSlice('\n')
	}
}

func (b *batch) answer(ctx context.Context, number int, line []byte) {
	request := b.shared
	typeName, identifier, err := parseBatchLine(line, &request)
	if err == nil {
		typeName, err = b.fullTypeName(ctx, typeName)
	}
	if err == nil && request.Live == nil {
		b.settle(batchConcurrency - 1)
		result := make(chan answer, 1)
		b.waiting = append(b.waiting, result)
		request.Desired, request.Prior = bytes.Clone(request.Desired), bytes.Clone(request.Prior)
		go func(request ccpatch.Request) {
			planned, err := b.planFromAWS(ctx, b.resource(typeName, identifier), request)
			result <- answer{number, planned, err}
		}(request)
		return
	}
	var s *ccpatch.Schema
	var plan *live.Planned
	if err == nil {
		s, err = b.schema(ctx, typeName)
	}
	if err == nil {
		plan, err = b.offline.PlanState(ctx, &live.State{Resource: live.Resource{Type: s.TypeName()}, Schema: s, Live: request.Live, Offline: true}, request)
	}
	b.settle(0)
	b.write(answer{number, plan, err})
}

func (b *batch) planFromAWS(ctx context.Context, resource live.Resource, request ccpatch.Request) (*live.Planned, error) {
	c, err := b.aws(ctx)
	if err != nil {
		return nil, err
	}
	return c.live.Plan(ctx, resource, request)
}

// settle writes the oldest answers until at most the given number are waiting.
func (b *batch) settle(most int) {
	for ; len(b.waiting) > most; b.waiting = b.waiting[1:] {
		b.write(<-b.waiting[0])
	}
}

func (b *batch) write(a answer) {
	b.answered++
	// Flush reports a failure to write.
	if a.err == nil {
		_ = b.encoder.Encode(withFlags(b.flags, a.plan))
		return
	}
	b.failed = true
	_ = b.encoder.Encode(map[string]string{"error": fmt.Sprintf("line %d: %s", a.line, b.flags.InError(a.err.Error()))})
}

func (b *batch) flush() error {
	b.settle(0)
	return b.answers.Flush()
}
