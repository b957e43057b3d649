package event

// Names of the events about a plan.
var (
	TypePlanProposed = define[PlanProposed]("plan.proposed", 1, "A turn in plan mode ended with this answer. It can be approved until the next message.")
	TypePlanApproved = define[PlanApproved]("plan.approved", 1, "A person approves the plan. A change of mode and the message to go ahead follow it.")
)

// PlanProposed puts a plan before a person.
type PlanProposed struct {
	Turn string `json:"turn"`
	Body Text   `json:"-"`
}

// PlanApproved accepts the plan of a turn.
type PlanApproved struct {
	Turn string `json:"turn"`
}
