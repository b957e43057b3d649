package doctor

import (
	"context"
	"strings"

	"github.com/muyu-harness/muyu/cmd/muyu/supervisor"
	"github.com/muyu-harness/muyu/services/adapter"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/home"
)

func portsFree(cfg config.Config) (findings []Finding) {
	for _, service := range supervisor.Services() {
		if service == "tools" || service == "bus" && cfg.Bus.URL != "" { // they listen nowhere
			continue
		}
		if listener, err := cfg.Ports.Listen(service); err != nil {
			findings = append(findings, fault("ports", err.Error()))
		} else {
			defer listener.Close() // held, so that two services with one port are found too
		}
	}
	if findings == nil {
		return []Finding{fine("ports", "all are free, and Muyu is not running")}
	}
	return findings
}

func portsInUse(dir home.Dir) Finding {
	var listening []string
	for _, service := range supervisor.Services() {
		if p, ok := dir.Lookup(service); !ok {
			return Finding{"ports", Fault, "Muyu is running, but not its " + service, "read why in " + dir.Path("muyu.log")}
		} else if p.Addr != "" {
			listening = append(listening, service+" "+strings.TrimPrefix(p.Addr, "127.0.0.1"))
		}
	}
	return fine("ports", "Muyu is running: %s", strings.Join(listening, ", "))
}

func providerAlone(ctx context.Context, cfg config.Config) Finding {
	model, err := adapter.Check(ctx, cfg)
	return judgeModel(cfg, model, err)
}

func judgeModel(cfg config.Config, model api.ModelCheck, err error) Finding {
	switch {
	case err != nil:
		return silent("provider", cfg, err)
	case model.Problem != "":
		return fault("provider", model.Problem)
	case !model.Asked:
		return fine("provider", "%s is set up; %s was not asked", model.Model, model.Host)
	}
	return fine("provider", "%s answers, and the model is %s", model.Host, model.Model)
}
