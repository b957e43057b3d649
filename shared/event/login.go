package event

// TypeLoginChanged names the event of signing in or out.
var TypeLoginChanged = define[LoginChanged]("login.changed", 1, "The user signs in to a provider, or out of it. The secret is never in the log.")

// LoginChanged means that the models on offer may have changed.
type LoginChanged struct {
	Provider string `json:"provider"`
	SignedIn bool   `json:"signed_in"`
}
