package bus

import (
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/live"
)

// authenticator gives each token the subjects of its scope.
type authenticator struct{ secret api.Secret }

func (a authenticator) Check(client server.ClientAuthentication) bool {
	scope, ok := a.secret.Verify(client.GetOpts().Token)
	if ok {
		client.RegisterUser(&server.User{Username: string(scope), Permissions: permissions(scope)})
	}
	return ok
}

func permissions(scope api.Scope) *server.Permissions {
	if scope == api.Journal {
		return nil
	}
	var publish []string
	for _, granted := range scope.Grants() {
		publish = append(publish, api.Spec{Scope: granted, Name: ">"}.Subject())
	}
	subscribe := []string{scope.Inbox() + ".>"}
	if scope.Allows(api.Read) {
		subscribe = append(subscribe, api.EventsPrefix+">", api.CommitSubject, api.HeadSubject, api.FaultSubject, live.Prefix+">", api.SignalPrefix+">")
	}
	// Users' programs may answer what they are sent, in as many frames as it takes.
	answer := &server.ResponsePermission{MaxMsgs: 1024, Expires: time.Minute}
	switch scope {
	case api.Owner:
		subscribe = append(subscribe, api.ClientEnv.At("*").Subject(), api.PingClient.At("*").Subject())
	case api.Worker:
		publish = append(publish, live.Prefix+">")
		subscribe = append(subscribe, api.OfferCall.At("*").Subject(), api.CheckWorker.At("*").Subject(), api.RollCallSubject, live.ReplaySubject)
	case api.Service:
		publish, answer = append(publish, live.Prefix+">", api.SignalPrefix+">", api.RollCallSubject), nil
		for _, caller := range append(scope.Grants(), api.Journal) {
			publish = append(publish, caller.Inbox()+".>")
		}
		subscribe = append(subscribe, "muyu.>")
	}
	return &server.Permissions{
		Publish:   &server.SubjectPermission{Allow: publish},
		Subscribe: &server.SubjectPermission{Allow: subscribe},
		Response:  answer,
	}
}
