package api

import "context"

// Division shares one service's operations among named instances, as the
// runners of several hosts share theirs. The instance with no name takes every
// request, and passes on those that belong to another.
type Division struct {
	Service, Self string
	// Route names the instance that a request belongs to.
	Route func(ctx context.Context, request []byte) (string, error)
}

// Divide applies to the handlers that are added afterwards.
func (c *Conn) Divide(d Division) { c.division = d }

type handler func(context.Context, []byte) ([]byte, error)

// divided returns where, and with what, this instance serves an operation.
func (c *Conn) divided(s *Spec, own handler) (*Spec, handler) {
	d := c.division
	switch {
	case s.Owner != d.Service:
		return s, own
	case d.Self != "":
		return at(s, d.Self), own
	}
	return s, func(ctx context.Context, request []byte) ([]byte, error) {
		name, err := d.Route(ctx, request)
		if err != nil {
			return nil, err
		} else if name == "" {
			return own(ctx, request)
		}
		other := at(s, name)
		other.Owner += " " + name
		return other.Forward(ctx, c, request)
	}
}

// Instance is the name under which a named instance of a service locks and works.
func Instance(service, name string) string {
	if name == "" {
		return service
	}
	return service + "-" + name
}

// ToolAt is the last token of the subject on which a runner takes a tool's calls.
func ToolAt(tool, runner string) string {
	if runner == "" {
		return tool
	}
	return tool + "@" + runner
}
