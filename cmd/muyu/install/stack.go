package install

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/plugin"
	"github.com/muyu-harness/muyu/shared/subscriber"
)

// settle returns once the stack has stopped old's programs and taken on p's, and has forgotten the subscribers that p lacks.
func (s *Store) settle(ctx context.Context, old, p plugin.Installed) error {
	// Listing reads the files anew, and unlike a sync starts no other server.
	if _, err := api.ListSources.Call(ctx, s.conn, api.None{}); err != nil {
		return err
	}
	for name := range old.Subscribers {
		if _, kept := p.Subscribers[name]; kept {
			continue
		}
		name = old.SubscriberName(name)
		if err := subscriber.Remove(ctx, s.cfg.Home, name); err != nil && !api.Is(err, api.NotFound) {
			return err
		}
		_ = os.Remove(s.cfg.Home.Path("run", "subscriber-"+name+".lock")) // it is empty
	}
	return nil
}

// revoke withdraws "always allow" from a plugin's tools in every folder, or the next plugin of its name would inherit it.
func (s *Store) revoke(ctx context.Context, p plugin.Installed) error {
	prefixes := []string{p.ToolPrefix()}
	for name := range p.Servers {
		prefixes = append(prefixes, config.ServerPrefix(name))
	}
	standing := map[event.PermissionRevoked]bool{}
	query := api.Query{Type: event.TypeApprovalAnswered + "," + event.TypePermissionRevoked}
	err := eventlog.Each(ctx, s.conn, query, false, func(records []eventlog.Record) error {
		for _, r := range records {
			_, payload, err := r.Decode()
			switch e := payload.(type) {
			case *event.PermissionRevoked:
				delete(standing, *e)
			case *event.ApprovalAnswered:
				for _, rule := range e.Body.Rules {
					if slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(rule, "tool: "+prefix) }) {
						revoked := event.PermissionRevoked{Project: e.Project}
						revoked.Body.Rule = rule
						standing[revoked] = true
					}
				}
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	for revoked := range standing {
		if err == nil {
			_, err = eventlog.Append(ctx, s.conn, event.New(event.NewID(), "", revoked))
		}
	}
	return err
}
