package e2e

import (
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

func TestAPlanOutlastsCompactions(t *testing.T) {
	const plan = "1. Mend a.go. 2. Run its tests."
	s := newStack(t).up()
	s.model.play(says(plan), says("a summary"), says("a shorter one"), says("Done."))
	s.ok("run", "--mode", "plan", "mend it")
	s.ok("run", "--continue", "/compact")
	s.ok("run", "--continue", "/compact")
	s.ok("run", "--continue", "--approve-plan")
	wantText(t, string(event.JSON(s.model.lastRequest().Messages)), "a shorter one", plan, "I approve the plan")
}
