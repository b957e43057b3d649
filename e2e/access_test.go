package e2e

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// Case U5, over HTTP.
func TestEveryPortRefusesStrangers(t *testing.T) {
	s := newStack(t).up()
	body := object{"cwd": s.dir, "args": object{"command": "touch ran"}}
	for _, service := range []string{"adapter", "agent", "runner", "ui"} {
		wantText(t, s.service(service).Addr, "127.0.0.1:")
		for name, c := range map[string]struct {
			spoil func(*http.Request)
			want  int
		}{
			"no token":    {func(r *http.Request) { r.Header.Del("Authorization") }, 401},
			"wrong token": {func(r *http.Request) { r.Header.Set("Authorization", "Bearer muyu_owner_00") }, 401},
			"relabelled": {func(r *http.Request) {
				r.Header.Set("Authorization", "Bearer "+strings.Replace(s.token(api.Read), "read", "owner", 1))
			}, 401},
			"foreign origin": {func(r *http.Request) { r.Header.Set("Origin", "http://example.test") }, 403},
			"dev server":     {func(r *http.Request) { r.Header.Set("Origin", "http://127.0.0.1:3000") }, 403},
			"foreign host":   {func(r *http.Request) { r.Host = "example.test" }, 403},
		} {
			r := s.request(service, "POST", "/api/tools/shell", body)
			c.spoil(r)
			status, _ := s.fetch(r)
			wantEqual(t, service+": "+name, status, c.want)
		}
		r := s.request(service, "GET", "/healthz", nil)
		r.Header.Del("Authorization")
		status, _ := s.fetch(r)
		wantEqual(t, service+": healthz", status, 200)
	}
	for _, op := range api.Specs() {
		if method, path, routed := strings.Cut(op.Route, " "); routed && op.Scope != api.Read {
			r := s.request("ui", method, strings.ReplaceAll(path, ":", ""), "{}")
			r.Header.Set("Authorization", "Bearer "+s.token(api.Read))
			status, _ := s.fetch(r)
			wantEqual(t, "a read token at "+op.Route, status, 403)
		}
	}
	wantEqual(t, "events", len(s.events()), 0)
}

// Case U5, over NATS.
func TestBusKeepsEachTokenToItsScope(t *testing.T) {
	s := newStack(t).up()
	url := "nats://" + s.service("bus").Addr
	wantText(t, url, "127.0.0.1:")
	for _, token := range []string{"", "muyu_journal_00"} {
		if _, err := nats.Connect(url, nats.Token(token)); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("token %q: got %v", token, err)
		}
	}

	batch := event.JSON(api.AppendRequest{Events: notices("a", 0, 1)})
	const forged = api.EventsPrefix + "a.turn.finished"
	for scope, c := range map[api.Scope]struct{ publish, subscribe []string }{
		api.Read: {
			[]string{api.AppendEvents.Subject(), forged, api.AnswerApproval.Subject(), api.ClaimCall.Subject(), "muyu.live.a"},
			[]string{">", api.AppendEvents.Subject(), api.Owner.Inbox() + ".>", api.OfferCall.At("shell").Subject()},
		},
		api.Worker: {[]string{api.AppendEvents.Subject(), forged, api.AnswerApproval.Subject(), api.ReadEvents.Subject()}, []string{forged}},
		api.Owner:  {[]string{forged, api.AskModel.Subject()}, []string{api.Service.Inbox() + ".>"}},
	} {
		refusals := make(chan error, 16)
		nc, err := nats.Connect(url, nats.Token(s.token(scope)), nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) { refusals <- err }))
		s.must(err)
		for _, subject := range c.publish {
			s.must(nc.PublishRequest(subject, "_INBOX.x", batch))
		}
		for _, subject := range c.subscribe {
			_, err := nc.SubscribeSync(subject)
			s.must(err)
		}
		eventually(t, string(scope)+" is refused each time", func() bool { return len(refusals) == len(c.publish)+len(c.subscribe) })
		nc.Close()
	}

	// A plain client reads, but cannot have a reply sent where events go.
	nc, err := nats.Connect(url, nats.Token(s.token(api.Read)))
	s.must(err)
	defer nc.Close()
	events, err := nc.SubscribeSync(api.EventsPrefix + ">")
	s.must(err)
	s.must(nc.PublishRequest(api.ReadHead.Subject(), forged, nil))
	reply, err := nc.Request(api.ReadEvents.Subject(), nil, patience)
	s.must(err)
	wantEqual(t, "page", string(reply.Data), "{\"scanned\":0,\"head\":0,\"events\":[\n]}")
	do(s, api.AppendEvents, api.AppendRequest{Events: notices("a", 0, 1)})
	first, err := events.NextMsg(patience)
	s.must(err)
	wantEqual(t, "first subject", first.Subject, "muyu.events.a.notice.posted")
}

func TestSignInLinkWorksOnce(t *testing.T) {
	s := newStack(t).up()
	_, code, _ := strings.Cut(strings.TrimSpace(s.ok("open", "--print")), "#code=")
	signIn := func() (int, string) {
		r := s.request("ui", "POST", "/api/signin", object{"code": code})
		r.Header.Del("Authorization")
		return s.fetch(r)
	}
	_, body := signIn()
	wantText(t, body, strings.TrimSpace(s.ok("token")))
	status, _ := signIn()
	wantEqual(t, "second use", status, 401)

	status, _ = s.fetch(s.request("agent", "GET", "/", nil))
	wantEqual(t, "the agent's port redirects", status, 302)
	wantNowhereInHome(s, s.token(api.Owner))
}

func TestBadRequestsNameTheCause(t *testing.T) {
	s := newStack(t).up()
	id := s.session(event.Ask)
	messages := "/api/sessions/" + id + "/messages"
	for _, c := range []struct {
		path, body string
		status     int
		want       string
	}{
		{messages, `{"text":`, 400, "not valid JSON"},
		{messages, `[]`, 400, "expected a JSON object"},
		{messages, `{"txt":"a"}`, 400, `unknown field \"txt\"`},
		{messages, `{"text":1}`, 400, `\"text\" must be of type string`},
		{messages, `{"text":" "}`, 400, "is empty"},
		{messages, `{"text":"a","delivery":"soon"}`, 400, "use queue, steer or now"},
		{messages, `{"text":"` + strings.Repeat("a", 9<<20) + `"}`, 400, "over 8 MiB"},
		{messages, `{"text":"` + strings.Repeat("a", 16<<20) + `"}`, 413, "over 16 MiB"},
		{messages, strings.Repeat(`{"a":`, 100_000), 400, "max depth"},
		{"/api/sessions/nope/messages", `{"text":"a"}`, 404, "no session"},
		{"/api/sessions/a%20b/messages", `{"text":"a"}`, 400, "letters, digits"},
		{"/api/sessions", `{"cwd":"relative"}`, 400, "absolute path"},
		{"/api/log", `{"events":[{"id":"a","type":"turn.started","data":{"turn":1}}]}`, 400, "data of turn.started"},
	} {
		status, body := s.fetch(s.request("ui", "POST", c.path, c.body))
		wantEqual(t, c.want, status, c.status)
		wantText(t, body, c.want)
	}
	wantEqual(t, "events", types(s.events()), "session.started")
}
