// Package api declares each of Muyu's operations once, and carries them over
// NATS. The HTTP routes and the TypeScript types derive from the declarations.
package api

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"time"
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

// Op is an operation that takes a Req and gives a Reply. Its methods only pass
// their arguments on, since the binary holds a copy of each for every operation.
type Op[Req, Reply any] struct{ *Spec }

// None is the request or reply of an operation that needs none.
type None struct{}

// specs is filled by the declarations in this package and never changes afterwards.
var specs []*Spec

func declare[Req, Reply any](s Spec) Op[Req, Reply] {
	return Op[Req, Reply]{register(&s, reflect.TypeFor[Req](), reflect.TypeFor[Reply]())}
}

func register(s *Spec, request, reply reflect.Type) *Spec {
	s.Request, s.Reply = request, reply
	specs = append(specs, s)
	return s
}

// Specs lists every operation, by name.
func Specs() []Spec {
	all := make([]Spec, len(specs))
	for i, s := range specs {
		all[i] = *s
	}
	slices.SortFunc(all, func(a, b Spec) int { return strings.Compare(a.Name, b.Name) })
	return all
}

// At addresses an operation that many serve, each under a name of its own.
func (o Op[Req, Reply]) At(name string) Op[Req, Reply] { return Op[Req, Reply]{at(o.Spec, name)} }

func at(s *Spec, name string) *Spec {
	named := *s
	named.Name += "." + name
	return &named
}

// Try sends the request once.
func (o Op[Req, Reply]) Try(ctx context.Context, c *Conn, req Req) (reply Reply, err error) {
	err = c.call(ctx, o.Spec, never, req, &reply)
	return reply, err
}

// Call waits a little for the operation's owner, and delivers the request at most once.
func (o Op[Req, Reply]) Call(ctx context.Context, c *Conn, req Req) (reply Reply, err error) {
	err = c.call(ctx, o.Spec, whileStarting, req, &reply)
	return reply, err
}

// Insist repeats the request until it is answered or ctx ends. The operation must be idempotent.
func (o Op[Req, Reply]) Insist(ctx context.Context, c *Conn, req Req) (reply Reply, err error) {
	err = c.call(ctx, o.Spec, untilAnswered, req, &reply)
	return reply, err
}

// Forward is Call for a request that is already JSON.
func (s *Spec) Forward(ctx context.Context, c *Conn, req []byte) ([]byte, error) {
	return c.repeat(ctx, s, whileStarting, req)
}

// Handle serves the operation until c closes, each request in its own
// goroutine. A request with a Validate method is checked by it first.
func (o Op[Req, Reply]) Handle(c *Conn, handle func(context.Context, Req) (Reply, error)) {
	c.handle(o.Spec, func(ctx context.Context, req any) (any, error) { return handle(ctx, *req.(*Req)) })
}

// retry says whether to send a request again that has failed so, after so long.
type retry func(err error, waited time.Duration) bool

// ownerWait is how long Call waits for a service that is starting or restarting.
const ownerWait = 5 * time.Second

func never(error, time.Duration) bool { return false }

func whileStarting(err error, waited time.Duration) bool {
	return Is(err, Absent) && waited < ownerWait
}

func untilAnswered(err error, _ time.Duration) bool { return Is(err, Absent) || Is(err, Unavailable) }

func (c *Conn) call(ctx context.Context, s *Spec, again retry, req, reply any) error {
	data, err := c.repeat(ctx, s, again, encode(req))
	if err != nil {
		return err
	}
	return decodeReply(data, reply)
}

func (c *Conn) repeat(ctx context.Context, s *Spec, again retry, req []byte) ([]byte, error) {
	for start, wait := time.Now(), time.Millisecond; ; wait = min(2*wait, 250*time.Millisecond) {
		reply, err := c.request(ctx, s, req)
		if err == nil || !again(err, time.Since(start)) || Sleep(ctx, wait) != nil {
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

func (c *Conn) handle(s *Spec, handle func(ctx context.Context, req any) (any, error)) {
	c.serve(c.divided(s, func(ctx context.Context, data []byte) ([]byte, error) {
		req := reflect.New(s.Request).Interface()
		err := DecodeStrict(data, req)
		if v, ok := req.(interface{ Validate() error }); ok && err == nil {
			err = v.Validate()
		}
		if err != nil {
			return nil, Errorf(Invalid, "%s: %v", s.Name, err)
		}
		reply, err := handle(ctx, req)
		if err != nil {
			return nil, err
		}
		return encode(reply), nil
	}))
}
