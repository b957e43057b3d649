package api

// CheckModel is the adapter's part of `muyu doctor`.
var CheckModel = declare[None, ModelCheck](Spec{
	Name: "model.check", Scope: Owner, Owner: "adapter", Route: "POST /api/model/check",
	Doc: "Ask the default model's server whether it answers and takes the key. It spends no tokens.",
})

// ModelCheck is what was found.
type ModelCheck struct {
	Model   string `json:"model"`
	Host    string `json:"host"`
	Asked   bool   `json:"asked"`             // the web chat and a script have no list of models to ask for
	Problem string `json:"problem,omitempty"` // the cause and the remedy
}
