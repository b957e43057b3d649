package fish

import (
	"context"
	_ "embed"
	"fmt"

	"github.com/muyu-harness/muyu/services/tools/oracle"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

var (
	//go:embed muyu_strike.md
	strikeDescription string
	//go:embed muyu_oracle.md
	oracleDescription string
)

// Tools returns muyu_strike and muyu_oracle.
func (f *Fish) Tools() []tool.Tool {
	return []tool.Tool{
		tool.New("muyu_strike", strikeDescription, event.Read, f.strikeTool),
		tool.New("muyu_oracle", oracleDescription, event.Read, f.oracleTool),
	}
}

type strikeArgs struct {
	Reason string `json:"reason,omitempty" jsonschema:"up to 60 characters"`
	Times  *int   `json:"times,omitempty" jsonschema:"1 to 9"`
}

func (f *Fish) strikeTool(ctx context.Context, call api.Call, args strikeArgs) tool.Result {
	req := api.StrikeRequest{Times: args.Times, Reason: args.Reason}
	if err := req.Validate(); err != nil {
		return tool.Fail("bad_arguments", "muyu_strike: %v", err)
	}
	strike, err := f.strike(ctx, call.Call+".struck", call.Session, event.StrikeAgent, req)
	if err != nil {
		return tool.Fail("ledger", "muyu_strike: %v", err)
	}
	return tool.Result{Output: Announce(strike), Data: strike}
}

// Announce tells of a deliberate strike in one line.
func Announce(s api.Strike) string {
	return fmt.Sprintf("笃 功德 +%d. Merit: %d today, %d in all.", s.Times, s.Today, s.Total)
}

type oracleArgs struct {
	Question string `json:"question,omitempty" jsonschema:"up to 200 characters"`
}

func (f *Fish) oracleTool(ctx context.Context, call api.Call, args oracleArgs) tool.Result {
	req := api.CastRequest{Question: args.Question}
	if err := req.Validate(); err != nil {
		return tool.Fail("bad_arguments", "muyu_oracle: %v", err)
	}
	cast, err := f.cast(ctx, call.Call+".cast", call.Session, req)
	if err != nil {
		return tool.Fail("ledger", "muyu_oracle: %v", err)
	}
	return tool.Result{Output: oracle.Draw(cast), Data: cast}
}
