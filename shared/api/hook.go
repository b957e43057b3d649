package api

import "github.com/muyu-harness/muyu/shared/event"

// RunHooks has the user's hooks judge a call.
var RunHooks = declare[HookRequest, HookReply](Spec{
	Name: "hook.run", Scope: Service, Owner: "runner",
	Doc: "Run the hooks that cover a call, on the stack's own host.",
})

// HookRequest holds what each hook gets on its standard input.
type HookRequest struct {
	Call Call `json:"call"`
}

// HookReply is the strictest decision.
type HookReply struct {
	Decision event.Decision `json:"decision"`
	Hook     string         `json:"hook,omitempty"`
	Reason   string         `json:"reason,omitempty"`
}
