package fetch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"

	"github.com/muyu-harness/muyu/services/tools/guard"
	"github.com/muyu-harness/muyu/services/tools/untrusted"
)

// failure is an error with the code that reports count it by.
type failure struct{ code, cause string }

func (f *failure) Error() string { return f.cause }

func fail(code, format string, args ...any) *failure {
	return &failure{code, fmt.Sprintf(format, args...)}
}

// explain names the cause of an error from the network.
func explain(ctx context.Context, err error) *failure {
	if f, ok := errors.AsType[*failure](err); ok {
		return f
	}
	if refusal, ok := errors.AsType[*guard.Refusal](err); ok {
		if refusal.Target == "" {
			return fail("url_blocked", "%s", refusal.Reason)
		}
		return fail("url_blocked", "%s; only the user can allow it, by adding %q to web.allow_hosts", refusal.Reason, refusal.Target)
	}
	if f, ok := errors.AsType[*failure](context.Cause(ctx)); ok {
		return f
	}
	if ctx.Err() != nil {
		return fail("cancelled", "it was cancelled")
	}
	if lookup, ok := errors.AsType[*net.DNSError](err); ok {
		return fail("dns_failed", "cannot find the host %s: %s", lookup.Name, lookup.Err)
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		err = wrapped.Err
	}
	code := "fetch_failed"
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		code = "bad_certificate"
	}
	return fail(code, "%s", untrusted.Line(err.Error(), 300)) // it may quote the server
}
