package source

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

const maxName, maxOutput = 64, 64 << 10

// memory is a source's tools as they last were. With it, a session need not wait for the source to start.
type memory struct {
	Key   string
	Tools []event.ToolSpec
}

func (s *source) memoryPath() string {
	name := "source-" + event.ProjectID(s.Name) + ".json"
	if s.Plugin != "" { // where it goes when the plugin does
		return s.set.cfg.Home.Path("plugins", s.Plugin, name)
	}
	return s.set.cfg.Home.Path("projections", name)
}

func (s *source) recall() []event.ToolSpec {
	if s.Declared != nil || s.Open == nil {
		return s.Declared
	}
	var m memory
	if data, err := os.ReadFile(s.memoryPath()); err != nil || json.Unmarshal(data, &m) != nil || m.Key != event.ProjectID(s.Key) {
		return nil
	}
	return m.Tools
}

func (s *source) learn(tools []event.ToolSpec) {
	s.mu.Lock()
	same := reflect.DeepEqual(s.tools, tools)
	s.tools = tools
	s.mu.Unlock()
	if same {
		return
	}
	s.set.restock()
	// Without the file, or with half of it, the next start only waits longer.
	_ = os.MkdirAll(filepath.Dir(s.memoryPath()), 0o700)
	_ = os.WriteFile(s.memoryPath(), event.JSON(memory{event.ProjectID(s.Key), tools}), 0o600)
}

func (s *source) offer() (tools []tool.Tool, status api.Source) {
	s.mu.Lock()
	defer s.mu.Unlock()
	status = api.Source{Name: s.Name, Kind: s.Kind, Plugin: s.Plugin, State: s.state, Problem: s.problem, Restarts: s.restarts, Tools: []string{}}
	for _, spec := range s.tools {
		own := spec.Name
		spec.Name = toolName(s.Prefix + own)
		status.Tools = append(status.Tools, spec.Name)
		tools = append(tools, tool.Tool{ToolSpec: spec, Run: func(ctx context.Context, call api.Call) tool.Result { return s.call(ctx, own, call) }})
	}
	return tools, status
}

// toolName fits a name to what providers and the bus accept. One that had to change ends in its hash, so it stays distinct.
func toolName(name string) string {
	if event.ValidName(name) {
		return name
	}
	fitted := strings.Map(func(r rune) rune {
		if event.ValidName(string(r)) {
			return r
		}
		return '_'
	}, name)
	hash := "_" + event.ProjectID(name)[:8]
	return fitted[:min(len(fitted), maxName-len(hash))] + hash
}

func shorten(r tool.Result) tool.Result {
	if len(r.Output) > maxOutput {
		r.Output = strings.ToValidUTF8(r.Output[:maxOutput], "") + fmt.Sprintf("\n[%d more bytes are left out; ask for less]", len(r.Output)-maxOutput)
	}
	return r
}

// Redact words a failure for the model, the log and read tokens.
func Redact(err error, secrets []string) string { return hide(err.Error(), secrets) }

// redactFailure covers the tools that quote a key when they say why it was refused.
func redactFailure(r tool.Result, secrets []string) tool.Result {
	if r.Code == "" {
		return r
	}
	r.Output = hide(r.Output, secrets)
	if data := string(event.JSON(r.Data)); hide(data, secrets) != data {
		r.Data = nil
	}
	return r
}

func hide(text string, secrets []string) string {
	for _, secret := range secrets {
		if len(secret) < 8 || !strings.Contains(text, secret) { // a shorter one would garble ordinary words
			continue
		}
		if _, err := os.Stat(secret); err != nil { // a real path, such as ${HOME}, is no key, and the reader needs it
			text = strings.ReplaceAll(text, secret, "[hidden]")
		}
	}
	return text
}
