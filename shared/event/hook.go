package event

// TypeHookAnswered names the event of the hooks' verdict on a call.
var TypeHookAnswered = define[HookAnswered]("hook.answered", 1, "The user's hooks have judged a model's call.")

// Decision is what hooks make of a call.
type Decision string

// The decisions. Passing leaves the call to the session's mode.
const (
	HookPasses Decision = "pass"
	HookAsks   Decision = "ask"
	HookDenies Decision = "deny"
)

// Values lists the decisions.
func (Decision) Values() []string { return []string{"pass", "ask", "deny"} }

// HookAnswered is the strictest decision, with the hook that made it and that hook's words.
type HookAnswered struct {
	Call     string   `json:"call"`
	Decision Decision `json:"decision"`
	Hook     string   `json:"hook,omitempty"`
	Body     Text     `json:"-"`
}
