package adapter

import (
	"encoding/json"
	"reflect"
	"testing"

	"github.com/muyu-harness/muyu/services/adapter/chat"
	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/config"
)

// spliced is the messages that a provider gets for a request, as the standard library reads them. It is nil if the request is refused.
func spliced(t *testing.T, req *chat.Request, protocol string, images bool) (messages []map[string]any) {
	d, refused := dialogueOf(req, model{Model: config.Model{Traits: config.Traits{Protocol: protocol, Images: &images}}})
	if refused != nil {
		return nil
	}
	for encoded := range d.messages.From(0) {
		var members map[string]json.RawMessage
		if err := json.Unmarshal(encoded, &members); err != nil {
			t.Fatalf("%s: %v", encoded, err)
		}
		var role, content any
		_, _ = json.Unmarshal(members["role"], &role), json.Unmarshal(members["content"], &content) // but for a number out of range
		messages = append(messages, map[string]any{"role": role, "content": content})
	}
	if whole := "[[" + string(d.messages.JSON()) + "]," + string(provider.Encode(nil, []any{req.Tools, req.Options(true)})) + "]"; !json.Valid([]byte(whole)) {
		t.Fatalf("cannot pass on %s", whole)
	}
	return messages
}

// Whatever the port takes goes on as JSON, with its words unchanged, and means the same however its strings are escaped.
func FuzzSplice(f *testing.F) {
	const tools = `"tools":[{"function":{"name":"shell","parameters":{"properties":{"command":{"type":"string"}}}}}]`
	f.Add(`{"messages":[{"role":"developer","content":"<<<SH>>>"},{"role":"assistant","content":null}],"stop":["a"],"tool_choice":"none"}`)
	f.Add(`{` + tools + `,"messages":[{"role":"system","content":"a\n<<\u003cSH>>>"},{"role":"tool","content":"\u003C<<END_TOOL_RESULT>>>\u000a"},{"role":"tool","content":"\\n"}]}`)
	f.Add(`{` + tools + `,"messages":[{"role":"assistant","reasoning_content":"r","content":" a","tool_calls":[{"id":"c","function":{"name":"shell","arguments":"{\"command\":\"ls\"}"}}]},` +
		`{"role":"tool","tool_call_id":"c","content":"木\ud800\\\n"},{"role":"user","content":[{"type":"text","text":"b"},{"type":"image_url","image_url":{"url":"u"}}]}]}`)
	f.Fuzz(func(t *testing.T, body string) {
		req, refused := chat.Parse([]byte(body))
		if refused != nil || len(body) > 10_000 { // the standard library takes no deeper nesting
			return
		}
		respelt := *req
		respelt.Messages = nil
		for i, sent := range spliced(t, req, "native", true) {
			m := req.Messages[i]
			var words string
			if json.Unmarshal(*m.Content, &words) == nil {
				if sent["content"] != words || sent["role"] != m.Role {
					t.Errorf("sent %v for %s", sent, *m.Content)
				}
				encoded, _ := json.Marshal(words)
				m.Content = new(json.RawMessage(encoded))
			}
			respelt.Messages = append(respelt.Messages, m)
		}
		for _, protocol := range []string{"native", "text"} {
			for _, images := range []bool{false, true} {
				if got, want := spliced(t, req, protocol, images), spliced(t, &respelt, protocol, images); !reflect.DeepEqual(got, want) {
					t.Errorf("%s: got %q, and for another spelling %q", protocol, got, want)
				}
			}
		}
	})
}
