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

	"github.com/ccpatch/ccpatch"
	"github.com/ccpatch/ccpatch/internal/document"
	"github.com/ccpatch/ccpatch/internal/input"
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
	shared  ccpatch.Request
	offline *live.Client
	answers *bufio.Writer
	encoder *json.Encoder
	waiting []chan answer
	failed  bool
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
	if b.failed {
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

var errLongLine = fmt.Errorf("the line is longer than the limit of %d MiB", maxBatchLine>>20)

// readLine returns the next line, which is valid until the next call. It skips one that is too long.
func readLine(lines *bufio.Reader) ([]byte, error) {
	line, err := lines.ReadSlice('\n')
	if errors.Is(err, bufio.ErrBufferFull) {
		line = bytes.Clone(line)
	}
	for errors.Is(err, bufio.ErrBufferFull) {
		var more []byte
		more, err = lines.ReadSlice('\n')
		if len(line) <= maxBatchLine {
			line = append(line, more...)
		}
	}
	if len(line) > maxBatchLine {
		return nil, errLongLine
	}
	return line, err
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
	// Flush reports a failure to write.
	if a.err == nil {
		_ = b.encoder.Encode(a.plan)
		return
	}
	b.failed = true
	_ = b.encoder.Encode(map[string]string{"error": fmt.Sprintf("line %d: %s", a.line, a.err)})
}

func (b *batch) flush() error {
	b.settle(0)
	return b.answers.Flush()
}
