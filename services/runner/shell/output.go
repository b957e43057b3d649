package shell

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"sync"
	"unicode/utf8"
)

const (
	// The start and the end of a command's output are kept, in memory only.
	keptHead, keptTail = 512 << 10, 512 << 10
	// readSize is the most that one read takes. Reads go straight into a ring
	// which is that much longer than keptTail, so nothing is copied twice.
	readSize = 128 << 10
	ringSize = keptTail + readSize

	// What a model is shown at once.
	shownHead, shownTail = 8 << 10, 12 << 10
	shown                = shownHead + shownTail
)

// output is what a command has written. An offset counts all of it, kept or not.
type output struct {
	mu    sync.Mutex
	buf   []byte // the head, then the ring
	size  int64
	ended bool
	grown chan struct{} // closed at the next read, if anyone asked
}

func place(offset int64) int {
	if offset < keptHead {
		return int(offset)
	}
	return keptHead + int((offset-keptHead)%ringSize)
}

// fill reads from r once. What it returns is valid until the next call, and only one goroutine calls it.
func (o *output) fill(r io.Reader) ([]byte, error) {
	at := place(o.size)
	if at == len(o.buf) {
		size := max(1<<10, 4*at)
		if size > keptHead { // which is so near the whole that a step between would only be waste
			size = keptHead + ringSize
		}
		o.mu.Lock()
		larger := make([]byte, size)
		copy(larger, o.buf)
		o.buf = larger
		o.mu.Unlock()
	}
	space := o.buf[at:min(at+readSize, len(o.buf))]
	n, err := r.Read(space)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.size, o.ended = o.size+int64(n), err != nil
	if o.ended && o.size < int64(len(o.buf)) { // the room to grow would count against the outputs that are kept
		o.buf = bytes.Clone(o.buf[:o.size])
	}
	if o.grown != nil {
		close(o.grown)
		o.grown = nil
	}
	return space[:n], err
}

// watch returns the size so far, and a channel that is closed when there may be more.
func (o *output) watch() (int64, <-chan struct{}) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.grown == nil {
		o.grown = make(chan struct{})
	}
	return o.size, o.grown
}

// memory is the number of bytes that o holds.
func (o *output) memory() int {
	o.mu.Lock()
	defer o.mu.Unlock()
	return len(o.buf)
}

// piece is a run of output, from one offset up to another.
type piece struct {
	text     []byte
	from, to int64
}

// read returns up to limit bytes from an offset on, or from the next that is
// kept. A negative offset counts from the end. No character is cut in two.
func (o *output) read(from int64, limit int) piece {
	o.mu.Lock()
	defer o.mu.Unlock()
	asked := from
	if from < 0 {
		from = max(0, o.size+from)
	}
	from = min(from, o.size)
	to, tail := min(from+int64(limit), o.size), o.size-keptTail
	if tail > keptHead && from < keptHead {
		to = min(to, keptHead)
	} else if tail > keptHead && from < tail {
		from, to = tail, min(tail+int64(limit), o.size)
	}
	text := make([]byte, to-from)
	for n := 0; n < len(text); {
		n += copy(text[n:], o.buf[place(from+int64(n)):])
	}
	for n := 1; n < utf8.UTFMax && from != asked && from > 0 && len(text) > 0 && !utf8.RuneStart(text[0]); n++ {
		text, from = text[1:], from+1
	}
	// More of the character is to come, unless the output or its kept head ends here.
	if (to < o.size || !o.ended) && (to != keptHead || tail <= keptHead) {
		for n := 1; n < utf8.UTFMax && n <= len(text); n++ {
			if rest := text[len(text)-n:]; utf8.RuneStart(rest[0]) && !utf8.FullRune(rest) {
				text = text[:len(text)-n]
				break
			}
		}
	}
	return piece{text, from, from + int64(len(text))}
}

// excerpt is output as a model reads it.
type excerpt struct {
	text    string
	next    int64 // where the output that is still unseen begins
	omitted int64
}

// since shows all from an offset on, or if that is too much, its start and its end.
func (o *output) since(from int64, job string) excerpt {
	all, tail := o.read(from, shown), o.read(-shownTail, shownTail)
	if all.from == from && all.to >= tail.to {
		return excerpt{text: plain(all.text), next: all.to}
	}
	head := o.read(from, shownHead)
	if head.from != from { // it is no longer kept
		head = piece{from: from, to: from}
	}
	if tail.from <= head.to { // it grew between the reads
		return excerpt{text: plain(slices.Concat(head.text[:max(0, tail.from-from)], tail.text)), next: tail.to}
	}
	omitted := tail.from - head.to
	gap := fmt.Sprintf("[%d bytes omitted; to see more, read job %s with offset %d]\n", omitted, job, head.to)
	return excerpt{text: withLine(plain(head.text), gap) + plain(tail.text), next: tail.to, omitted: omitted}
}

// page shows as much as fits from an offset on.
func (o *output) page(from int64) excerpt {
	p := o.read(from, shown)
	e := excerpt{text: plain(p.text), next: p.to, omitted: max(0, p.from-from)}
	if e.omitted > 0 {
		e.text = fmt.Sprintf("[%d bytes were not kept, only the first and last 512 KiB are; to keep all, redirect to a file]\n", e.omitted) + e.text
	}
	if size, _ := o.watch(); size-p.to >= utf8.UTFMax || len(p.text) > shown-utf8.UTFMax && size > p.to {
		e.text = withLine(e.text, fmt.Sprintf("[%d more bytes; go on with offset %d]", size-p.to, p.to))
	}
	return e
}
