package api

// Signing in to providers. No reply ever holds a secret.
var (
	ListLogins = declare[None, LoginList](Spec{
		Name: "login.list", Scope: Owner, Owner: "adapter", Route: "GET /api/logins",
		Doc: "List the providers that the user has signed in to, the newest first.",
	})
	LogIn = declare[LoginRequest, LoginResult](Spec{
		Name: "login.add", Scope: Owner, Owner: "adapter", Route: "POST /api/logins",
		Doc: "Test a key, a token or a server, and keep it if it works. With `browser`, wait up to ten minutes for the user to sign in to DeepSeek's web chat.",
	})
	CancelLogin = declare[None, None](Spec{
		Name: "login.cancel", Scope: Owner, Owner: "adapter", Route: "POST /api/logins/cancel",
		Doc: "Close the browser that `login.add` opened.",
	})
	LogOut = declare[LoginRef, None](Spec{
		Name: "login.remove", Scope: Owner, Owner: "adapter", Route: "DELETE /api/logins/:provider",
		Doc: "Sign out of a provider, and erase its secret.",
	})
)

// WebChatRisk must be accepted before the web chat is turned on.
const WebChatRisk = "Using DeepSeek's web chat through Muyu is unofficial. DeepSeek's terms forbid automated use, " +
	"and accounts have been muted for it, sometimes after one or two messages. " +
	"Use only your own account, at your own risk. An API key has none of these risks."

// LoginRequest names a provider of the settings, or gives the URL of another server.
type LoginRequest struct {
	Provider   string `json:"provider,omitempty"` // "deepseek" if empty, or "local" with a URL
	URL        string `json:"url,omitempty"`
	Key        string `json:"key,omitempty"` // for deepseek-web, the site's userToken
	Model      string `json:"model,omitempty"`
	Browser    bool   `json:"browser,omitempty"`     // deepseek-web only: take the token from DeepSeek's own page
	AcceptRisk bool   `json:"accept_risk,omitempty"` // deepseek-web needs it
}

// LoginOutcome is what came of testing a sign-in.
type LoginOutcome string

// The outcomes. Only the first two are kept.
const (
	LoginOK          LoginOutcome = "ok"
	LoginNoBalance   LoginOutcome = "no_balance"
	LoginBadKey      LoginOutcome = "bad_key"
	LoginNeedsKey    LoginOutcome = "needs_key"
	LoginNeedsModel  LoginOutcome = "needs_model"
	LoginUnreachable LoginOutcome = "unreachable"
	LoginCancelled   LoginOutcome = "cancelled"
	LoginFailed      LoginOutcome = "failed"
)

// Values lists the outcomes.
func (LoginOutcome) Values() []string {
	return []string{"ok", "no_balance", "bad_key", "needs_key", "needs_model", "unreachable", "cancelled", "failed"}
}

// LoginResult has a Login if it was kept, and a Message unless all is well.
type LoginResult struct {
	Outcome LoginOutcome `json:"outcome"`
	Message string       `json:"message,omitempty"`
	Models  []string     `json:"models,omitempty"` // to choose from, with needs_model
	Login   *Login       `json:"login,omitempty"`
}

// Login is a sign-in. With neither Keychain nor File, it has no secret.
type Login struct {
	Provider string `json:"provider"`
	URL      string `json:"url"`
	Model    string `json:"model"`
	Keychain bool   `json:"keychain,omitempty"` // the secret is in the OS keychain
	File     string `json:"file,omitempty"`     // or in this owner-only file
	Variable string `json:"variable,omitempty"` // this variable is set, and its key is used instead
}

// LoginList also names the providers of the settings, which can be signed in to with a key.
type LoginList struct {
	Logins    []Login  `json:"logins"`
	Providers []string `json:"providers"`
}

// LoginRef names a sign-in.
type LoginRef struct {
	Provider string `json:"provider"`
}
