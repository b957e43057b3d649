package api

import (
	"encoding/json"
	"errors"
	"time"
)

// The operations on approvals and their rules.
var (
	ListApprovals = declare[None, ApprovalList](Spec{
		Name: "approval.list", Scope: Read, Owner: "agent", Route: "GET /api/approvals",
		Doc: "List the approvals that wait, in all sessions, the oldest first.",
	})
	AnswerApproval = declare[AnswerRequest, Done](Spec{
		Name: "approval.answer", Scope: Owner, Owner: "agent", Route: "POST /api/sessions/:session/approvals/:call",
		Doc: "Allow or refuse a call. Only the first answer counts; a late one is a conflict.",
	})
	ListPermissions = declare[FolderRef, PermissionList](Spec{
		Name: "permission.list", Scope: Read, Owner: "agent", Route: "GET /api/permissions",
		Doc: "List a folder's \"always allow\" rules.",
	})
	RevokePermission = declare[RevokeRequest, None](Spec{
		Name: "permission.revoke", Scope: Owner, Owner: "agent", Route: "POST /api/permissions/revoke",
		Doc: "Withdraw one of a folder's \"always allow\" rules.",
	})
)

// ApprovalList is the one inbox.
type ApprovalList struct {
	Approvals []Approval `json:"approvals"`
}

// Approval is a call that waits for a person.
type Approval struct {
	Session string          `json:"session"`
	Call    string          `json:"call"`
	Tool    string          `json:"tool"`
	Args    json.RawMessage `json:"args"`
	Cwd     string          `json:"cwd"`
	Reason  string          `json:"reason"`
	Note    string          `json:"note,omitempty"`
	Rules   []string        `json:"rules,omitempty"`
	Time    time.Time       `json:"time"`
}

// AnswerRequest answers an approval. The model reads the note of a refusal, and to a question the note is the answer.
type AnswerRequest struct {
	Session string `json:"session"`
	Call    string `json:"call"`
	Allow   bool   `json:"allow"`
	Always  bool   `json:"always,omitempty"`
	Note    string `json:"note,omitempty"`
}

// Validate checks that the answer makes sense.
func (r AnswerRequest) Validate() error {
	if r.Always && !r.Allow {
		return errors.New(`"always" needs "allow"`)
	}
	if r.Note == "" {
		return nil
	}
	return checkText(r.Note)
}

// PermissionList is a folder's rules.
type PermissionList struct {
	Rules []string `json:"rules"`
}

// RevokeRequest names one rule of a folder.
type RevokeRequest struct {
	Cwd  string `json:"cwd"`
	Rule string `json:"rule"`
}
