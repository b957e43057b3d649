package api

// CreateSignIn makes the link with which a browser tab signs in.
var CreateSignIn = declare[None, SignIn](Spec{
	Name: "signin.create", Scope: Owner, Owner: "ui", Route: "POST /api/signin/codes",
	Doc: "Make a dashboard link that works once, within ten minutes.",
})

// SignIn is a link of the form http://127.0.0.1:PORT/#code=CODE. The page posts
// {"code"} to /api/signin, with no token, and gets {"token"}.
type SignIn struct {
	URL string `json:"url"`
}
