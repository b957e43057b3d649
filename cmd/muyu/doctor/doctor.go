// Package doctor finds what keeps Muyu from working. It starts no stack.
package doctor

import (
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/cmd/muyu/supervisor"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// patience is how long a program or a service has to answer.
const patience = 30 * time.Second

// State is how a check came out.
type State string

// With a warning Muyu works, but less well.
const (
	OK      State = "ok"
	Warning State = "warning"
	Fault   State = "fault"
)

// Finding is one line of the report. All but OK have a remedy.
type Finding struct {
	Check  string `json:"check"`
	State  State  `json:"state"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

func fine(check, format string, args ...any) Finding {
	return Finding{Check: check, State: OK, Detail: fmt.Sprintf(format, args...)}
}

// fault takes one of Muyu's own messages, which end with their remedy.
func fault(check, message string) Finding {
	if i := strings.LastIndex(message, "; "); i >= 0 {
		return Finding{check, Fault, message[:i], message[i+2:]}
	}
	cause, remedy, _ := strings.Cut(message, ": ")
	return Finding{check, Fault, cause, remedy}
}

// Examine checks the home that the environment names.
func Examine(ctx context.Context) []Finding {
	cfg, err := config.Load()
	if cfg.Home == "" {
		return []Finding{fault("settings", err.Error())}
	} else if err != nil {
		// The checks that depend on the settings would only mislead.
		return []Finding{{"settings", Fault, err.Error(), "correct that, and run `muyu doctor` again for the other checks"}, disk(cfg.Home)}
	}
	findings := []Finding{fine("settings", "the home is %s", cfg.Home), checkShell(ctx, cfg), checkSandbox(cfg)}
	switch {
	case cfg.Bus.Join:
		findings = append(findings, checkStack(ctx, cfg)...)
	case supervisor.Running(cfg.Home):
		findings = append(append(findings, portsInUse(cfg.Home)), checkStack(ctx, cfg)...)
	default:
		findings = append(append(findings, portsFree(cfg)...), providerAlone(ctx, cfg), databaseAlone(ctx, cfg.Home))
	}
	return append(findings, disk(cfg.Home))
}

// checkStack asks the running services, whose environment may differ from this one.
func checkStack(ctx context.Context, cfg config.Config) []Finding {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	conn, err := cfg.Connect(ctx, api.Owner)
	if err != nil {
		return []Finding{silent("bus", cfg, err)}
	}
	defer conn.Close()
	database := databaseRunning(ctx, cfg, conn)
	model, err := api.CheckModel.Call(ctx, conn, api.None{})
	return []Finding{judgeModel(cfg, model, err), database}
}

func silent(check string, cfg config.Config, err error) Finding {
	return Finding{check, Fault, err.Error(), "read " + cfg.Home.Path("muyu.log") + ", and start Muyu again"}
}
