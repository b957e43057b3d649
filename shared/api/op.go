// Package api declares each of Muyu's operations once, and carries them over
// NATS. The HTTP routes and the TypeScript types derive from the declarations.
package api

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/event"
)

// Spec describes an operation.
type Spec struct {
	Name  string
	Scope Scope  // the least that a caller needs
	Owner string // the service that handles it
	// Route is "METHOD /path/:field", or empty for NATS only. Path and query
	// parameters fill the request's fields of the same name.
	Route          string
	Doc            string
	Request, Reply reflect.Type
}

// Subject is where the operation is served. NATS permissions go by its second token.
func (s Spec) Subject() string { return "muyu." + string(s.Scope) + "." + s.Name }

// Op is an operation that takes a Req and gives a Reply.
type Op[Req, Reply any] struct{ Spec }

// None is the request or reply of an operation that needs none.
type None struct{}

// specs is filled by the declarations in this package and never changes afterwards.
var specs []Spec

func declare[Req, Reply any](s Spec) Op[Req, Reply] {
	s.Request, s.Reply = reflect.TypeFor[Req](), reflect.TypeFor[Reply]()
	specs = append(specs, s)
	return Op[Req, Reply]{s}
}

// Specs lists every operation, by name.
func Specs() []Spec {
	return slices.SortedFunc(slices.Values(specs), func(a, b Spec) int { return strings.Compare(a.Name, b.Name) })
}

// At addresses an operation that many serve, each under a name of its own.
func (o Op[Req, Reply]) At(name string) Op[Req, Reply] {
	return Op[Req, Reply]{o.at(name)}
}

func (s Spec) at(name string) Spec {
	s.Name += "." + name
	return s
}

// ownerWait is how long Call waits for a service that is starting or restarting.
const ownerWait = 5 * time.Second

// Try sends the request once.
func (o Op[Req, Reply]) Try(ctx context.Context, c *Conn, req Req) (Reply, error) {
	return decodeReply[Reply](c.request(ctx, o.Spec, encode(req)))
}

// Call waits a little for the operation's owner, and delivers the request at most once.
func (o Op[Req, Reply]) Call(ctx context.Context, c *Conn, req Req) (Reply, error) {
	return decodeReply[Reply](o.Forward(ctx, c, encode(req)))
}

// Insist repeats the request until it is answered or ctx ends. The operation must be idempotent.
func (o Op[Req, Reply]) Insist(ctx context.Context, c *Conn, req Req) (Reply, error) {
	return decodeReply[Reply](o.repeat(ctx, c, encode(req), func(err error) bool {
		return Is(err, Absent) || Is(err, Unavailable)
	}))
}

// Forward is Call for a request that is already JSON.
func (s Spec) Forward(ctx context.Context, c *Conn, req []byte) ([]byte, error) {
	start := time.Now()
	return s.repeat(ctx, c, req, func(err error) bool { return Is(err, Absent) && time.Since(start) < ownerWait })
}

func (s Spec) repeat(ctx context.Context, c *Conn, req []byte, again func(error) bool) ([]byte, error) {
	for wait := time.Millisecond; ; wait = min(2*wait, 250*time.Millisecond) {
		reply, err := c.request(ctx, s, req)
		if err == nil || !again(err) || Sleep(ctx, wait) != nil {
			return reply, err
		}
	}
}

// Sleep waits for d, or returns the cause if ctx ends first.
func Sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// Handle serves the operation until c closes, each request in its own
// goroutine. A request with a Validate method is checked by it first.
func (o Op[Req, Reply]) Handle(c *Conn, handle func(context.Context, Req) (Reply, error)) {
	c.serve(c.divided(o.Spec, func(ctx context.Context, data []byte) ([]byte, error) {
		var req Req
		if err := DecodeStrict(data, &req); err != nil {
			return nil, Errorf(Invalid, "%s: %v", o.Name, err)
		}
		if v, ok := any(req).(interface{ Validate() error }); ok {
			if err := v.Validate(); err != nil {
				return nil, Errorf(Invalid, "%s: %v", o.Name, err)
			}
		}
		reply, err := handle(ctx, req)
		if err != nil {
			return nil, err
		}
		return encode(reply), nil
	}))
}

// DecodeStrict reads a JSON object into v. Its errors name the field that is
// unknown or of the wrong type. No data at all counts as {}.
func DecodeStrict(data []byte, v any) error {
	data = bytes.TrimSpace(data)
	if len(data) == 0 {
		return nil
	}
	dec := json.NewDecoder(bytes.NewReader(data))
	dec.DisallowUnknownFields()
	err := dec.Decode(v)
	wrongType, isWrongType := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case isWrongType && wrongType.Field == "":
		return fmt.Errorf("expected a JSON object, not a %s", wrongType.Value)
	case isWrongType:
		return inJSONTerms(wrongType)
	case err != nil && strings.HasPrefix(err.Error(), "json: unknown field"):
		return errors.New(strings.TrimPrefix(err.Error(), "json: "))
	case err != nil:
		return fmt.Errorf("not valid JSON: %w", err)
	case dec.InputOffset() < int64(len(data)):
		return errors.New("not valid JSON: text follows the object")
	}
	return nil
}

// encode and decodeReply call a type's own methods directly, because
// encoding/json would scan all that passes through them once more.
func encode(v any) []byte {
	if m, ok := v.(json.Marshaler); ok {
		if data, err := m.MarshalJSON(); err == nil {
			return data
		}
	}
	return event.JSON(v)
}

func decodeReply[Reply any](data []byte, err error) (Reply, error) {
	var reply Reply
	if err != nil {
		return reply, err
	}
	if u, ok := any(&reply).(json.Unmarshaler); ok {
		err = u.UnmarshalJSON(data)
	} else {
		err = event.Unmarshal(data, &reply)
	}
	return reply, err
}
