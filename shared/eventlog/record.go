package eventlog

import (
	"bytes"
	"context"
	"slices"
	"strconv"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Record is an event as the journal wrote it: one line of JSON that starts
// with its seq, and ends with its data, its body or its blob.
type Record []byte

// Seq is the event's place in the log.
func (r Record) Seq() int64 {
	digits, _, _ := bytes.Cut(r[len(`{"seq":`):], []byte(","))
	seq, _ := strconv.ParseInt(string(digits), 10, 64)
	return seq
}

func (r Record) isAmong(types []string) bool {
	_, rest, _ := bytes.Cut(r, []byte(`,"type":"`)) // no field before it can hold a quote
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	return slices.ContainsFunc(types, func(t string) bool { return t == string(name) })
}

// Decode returns the envelope and its payload; see [event.Event.Payload].
func (r Record) Decode() (event.Event, any, error) {
	var e event.Event
	if err := event.Unmarshal(r, &e); err != nil {
		return e, nil, err
	}
	payload, err := e.Payload()
	return e, payload, err
}

// withBody returns r with its blob, if it has one, replaced by the body itself.
func (r Record) withBody(ctx context.Context, conn *api.Conn) (Record, error) {
	const key, end = `,"blob":"`, `"}`
	if !bytes.HasSuffix(r, []byte(end)) { // data and bodies are objects
		return r, nil
	}
	at := bytes.LastIndex(r, []byte(key))
	req := api.BlobRequest{Blob: string(r[at+len(key) : len(r)-len(end)])}
	whole := slices.Concat(r[:at], []byte(`,"body":`))
	start := len(whole)
	for {
		chunk, err := api.ReadBlob.Insist(ctx, conn, req)
		if api.Is(err, api.NotFound) { // its session has been deleted since
			return append(r[:at:at], '}'), nil
		} else if err != nil {
			return nil, err
		}
		whole = append(whole, chunk.Data...)
		if req.Offset += int64(len(chunk.Data)); req.Offset >= chunk.Size {
			break
		}
	}
	if event.BlobHash(whole[start:]) != req.Blob {
		return nil, api.Errorf(api.Damaged, "the log is damaged in the body of event %d; stop Muyu, and run `muyu doctor`", r.Seq())
	}
	return append(whole, '}'), nil
}
