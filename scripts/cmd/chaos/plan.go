//go:build linux

package main

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// A plan is a message such as "Do <<run write job>>", with a word for each reply.

func plan(steps ...string) string { return "Do <<" + strings.Join(steps, " ") + ">>" }

func randomPlan(random *rand.Rand) string {
	choices := []string{"run", "run", "pair", "flood", "write", "read edit", "tree", "tree", "prune", "job", "escape", "task", "ask", "strike"}
	var steps []string
	for range 1 + random.IntN(4) {
		steps = append(steps, choices[random.IntN(len(choices))])
	}
	return plan(steps...)
}

type toolCall struct {
	tool string
	args object
}

// nextCalls gives the calls of the model's nth reply.
func nextCalls(history []message, n int64) []toolCall {
	done := 0
	for _, m := range slices.Backward(history) {
		_, rest, planned := strings.Cut(m.Content, "<<")
		if m.Role == "assistant" {
			done++
		} else if m.Role == "user" && planned {
			words, _, _ := strings.Cut(rest, ">>")
			if steps := strings.Fields(words); done < len(steps) {
				return stepCalls(steps[done], fmt.Sprint("r", n))
			}
			break
		}
	}
	return nil
}

// traces is the file in each workspace to which every command first adds its
// own token. Its folder is ignored, so no undo takes a line back.
const traces = "traces/ran"

func traced(token, script string) object {
	return object{"command": "echo " + token + " >> " + traces + "; " + script}
}

// tokenIn finds the token in a shell call's arguments.
func tokenIn(arguments string) string {
	_, rest, _ := strings.Cut(arguments, "echo ")
	token, _, _ := strings.Cut(rest, " ")
	return token
}

func stepCalls(step, token string) []toolCall {
	shell := func(script string) toolCall { return toolCall{"shell", traced(token, script)} }
	var c toolCall
	switch step {
	case "run":
		c = shell("sleep 0.1")
	case "pair":
		return []toolCall{shell("true"), {"grep", object{"pattern": "END"}}, {"shell", traced(token+"b", "false")}}
	case "flood":
		c = shell("seq 100000")
	case "tree":
		c = shell("mkdir -p tree; for i in {1..20}; do echo " + token + " $i > tree/$i; done")
	case "prune":
		c = shell("rm -rf tree")
	case "job":
		c = shell("sleep 1d")
		c.args["background"] = true
	case "escape":
		c = shell("(setsid sleep 1d >/dev/null 2>&1 &); nohup sleep 1d >/dev/null 2>&1 &")
	case "write": // large enough to be a blob in the log
		c = toolCall{"write", object{"path": "new/" + token, "content": strings.Repeat(token+" was written here\n", 4000)}}
	case "read":
		c = toolCall{"read", object{"path": "notes"}}
	case "edit":
		c = toolCall{"edit", object{"path": "notes", "old": "END", "new": token + "\nEND"}}
	case "task":
		c = toolCall{"task", object{"prompt": plan("run", "write", "tree")}}
	case "ask":
		c = toolCall{"ask_user", object{"question": "Go on with " + token + "?"}}
	case "strike":
		c = toolCall{"muyu_strike", object{"reason": token}}
	}
	return []toolCall{c}
}
