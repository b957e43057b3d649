package convert

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

// Command is the argument with which this program must call Serve.
const Command = "convert-pages"

const (
	memoryLimit     = 400 << 20
	stackLimit      = 64 << 20 // a PDF's objects can refer to each other without end
	exitOutOfMemory = 3
)

// Serve is the child's life: it does the jobs on standard input until that
// closes, even in the midst of one, so it does not outlive a killed parent.
func Serve() error {
	replies := os.Stdout
	os.Stdout = os.Stderr // the PDF library prints some of its complaints
	debug.SetMaxStack(stackLimit)
	debug.SetMemoryLimit(memoryLimit * 3 / 4)
	for requests := bufio.NewReader(os.Stdin); ; {
		var job Job
		body, err := receive(requests, &job)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		go func() {
			defer watchMemory()()
			text := job.run(body)
			converted := []byte(text.Body)
			text.Body = ""
			_ = send(replies, text, converted) // if the parent is gone, so is standard input
		}()
	}
}

// watchMemory ends the process if its heap passes the limit before stop is called.
func watchMemory() (stop func()) {
	done := make(chan struct{})
	go func() {
		heap := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		for tick := time.Tick(10 * time.Millisecond); ; {
			select {
			case <-done:
				return
			case <-tick:
				if metrics.Read(heap); heap[0].Value.Uint64() > memoryLimit {
					os.Exit(exitOutOfMemory)
				}
			}
		}
	}()
	return func() { close(done) }
}

// send writes a line of JSON, the size of body, and body.
func send(w io.Writer, head any, body []byte) error {
	line, err := json.Marshal(head)
	if err != nil {
		return err
	}
	if _, err := w.Write(binary.BigEndian.AppendUint32(append(line, '\n'), uint32(len(body)))); err != nil {
		return err
	}
	_, err = w.Write(body)
	return err
}

func receive(r *bufio.Reader, head any) ([]byte, error) {
	line, err := r.ReadBytes('\n')
	if err != nil {
		return nil, err
	}
	var size uint32
	if err := json.Unmarshal(line, head); err != nil {
		return nil, err
	}
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	body := make([]byte, size)
	_, err = io.ReadFull(r, body)
	return body, err
}
