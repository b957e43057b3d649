package guard

import (
	"cmp"
	"context"
	"net"
	"time"
)

// headStart is how long an address is tried alone, as in RFC 8305.
const headStart = 250 * time.Millisecond

// dial looks a name up once and connects to the very addresses that it has
// judged, so a second, different answer has nowhere to enter.
func (t *Transport) dial(ctx context.Context, _, target string) (net.Conn, error) {
	host, port, err := net.SplitHostPort(target)
	if err != nil {
		return nil, err
	}
	addrs, err := t.network.Lookup(ctx, "ip", host)
	if err != nil {
		return nil, err
	}
	var passed []string
	err = &net.DNSError{Err: "no address", Name: host, IsNotFound: true}
	for _, addr := range addrs {
		if refusal := t.checkAnswer(host, addr); refusal != nil && !t.excepted(target) {
			refusal.Target, err = target, refusal
			continue
		}
		passed = append(passed, net.JoinHostPort(addr.Unmap().String(), port))
	}
	if len(passed) == 0 {
		return nil, err
	}
	return t.dialFirst(ctx, passed)
}

// dialFirst returns the first connection made, so that a dead IPv6 route costs only a moment.
func (t *Transport) dialFirst(ctx context.Context, addresses []string) (conn net.Conn, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	type attempt struct {
		conn net.Conn
		err  error
	}
	attempts := make(chan attempt)
	for pending := 0; pending > 0 || conn == nil && len(addresses) > 0; {
		var next <-chan time.Time
		if conn == nil && len(addresses) > 0 {
			go func(address string) {
				conn, err := t.network.Dial(ctx, "tcp", address)
				attempts <- attempt{conn, err}
			}(addresses[0])
			addresses, pending, next = addresses[1:], pending+1, time.After(headStart)
		}
		select {
		case <-next:
		case a := <-attempts:
			pending--
			switch {
			case a.err != nil:
				err = cmp.Or(err, a.err)
			case conn != nil:
				a.conn.Close()
			default:
				conn = a.conn
				cancel()
			}
		}
	}
	if conn != nil {
		return conn, nil
	}
	return nil, err
}
