package api

// A service puts these around a call that it runs itself, so that the runner records what the call changes.
var (
	BeginChanges = declare[Call, None](Spec{
		Name: "changes.begin", Scope: Service, Owner: "runner",
		Doc: "Count what changes in a claimed call's folder as its step, until `changes.end` or its result. The call may run once this is answered.",
	})
	EndChanges = declare[Call, None](Spec{
		Name: "changes.end", Scope: Service, Owner: "runner",
		Doc: "Say that such a call is over, before its result is stored.",
	})
)
