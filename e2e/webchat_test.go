package e2e

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// onWebChat is a running stack that is signed in to the web chat.
func onWebChat(t *testing.T, settings string) (*stack, *webChat) {
	s := newStack(t)
	c := newWebChat(s, settings)
	s.up().signInToWebChat()
	return s, c
}

func (s *stack) signInToWebChat() {
	s.t.Helper()
	r := s.login(`{"value":"`+webToken+`","__version":"0"}`, "deepseek-web", "--accept-risk")
	wantEqual(s.t, "exit of login; "+r.stderr, r.code, 0)
}

// awaitWebReply waits until the adapter has saved the id of a reply that is being written.
func (s *stack) awaitWebReply(id int) {
	s.t.Helper()
	eventually(s.t, "the reply has begun", func() bool {
		state, _ := os.ReadFile(s.home.Path("deepseek-web.json"))
		return strings.Contains(string(state), fmt.Sprintf(`"message":%d}`, id))
	})
}

func powerShellBlock(command string) string { return "<<<PS>>>\n" + command + "\n<<<END_PS>>>" }

func TestWebChatRunsATaskAcrossARestart(t *testing.T) {
	need(t, "pwsh")
	s, c := onWebChat(t, "shell.program = 'pwsh'")
	c.play(
		webReply{text: powerShellBlock("Set-Content cut x"), end: "cut"},
		webReply{text: "First I count.\n\n" + powerShellBlock("Add-Content steps one; '木鱼'.Length * 21") + "\n"},
		webReply{text: powerShellBlock("Set-Content killed x"), end: "endless"},
		webReply{text: "<<<PS>>>\nSet-Content unclosed x"},
		webReply{text: powerShellBlock("Add-Content steps two; Get-Content steps; Get-ChildItem env:")},
		webReply{text: "The answer is 42.", end: "open"},
	)
	run := s.start("run", "--mode", "full", "count the fish")
	s.awaitWebReply(6)
	s.kill("adapter")
	r := run.wait()
	wantEqual(t, "exit; "+r.stderr, r.code, 0)
	wantText(t, r.stdout, "The answer is 42.")
	wantEqual(t, "steps", strings.Join(strings.Fields(s.read("steps")), " "), "one two")
	wantText(t, all[event.ModelReplied](s)[0].Body.Reasoning, "touch thought")

	s.down()
	c.play(webReply{text: powerShellBlock("Set-Content withdrawn x"), end: "withdrawn"})
	r = s.muyu("run", "--continue", "once more")
	wantEqual(t, "exit after a withdrawn reply", r.code, 1)
	wantText(t, r.stderr, "filtered")
	files, _ := os.ReadDir(s.dir)
	wantEqual(t, fmt.Sprint("files ", files), len(files), 1)

	messages, parents := c.received(), ""
	for i, m := range messages {
		parents += fmt.Sprint(m.Parent, " ")
		wantEqual(t, fmt.Sprint("message ", i, " has the task"), strings.Contains(m.Prompt, "count the fish"), i < 2)
		wantEqual(t, "the site's search", m.Search, false)
	}
	wantEqual(t, "parents", parents, "0 0 4 4 4 10 12 ")
	wantEqual(t, "the result after the restart", messages[3].Prompt, messages[2].Prompt)
	wantText(t, messages[3].Prompt, "<<<PS_RESULT>>>\n42")
	wantEqual(t, "the last message", messages[6].Prompt, "once more")
	wantEqual(t, "conversations", c.count("/chat_session/create"), 1)
	s.wantNoTrace(webToken)
}

func TestWebChatTakesOneRequestAtATimeAndStops(t *testing.T) {
	s, c := onWebChat(t, "")
	c.play(webReply{text: "Well", end: "endless"})
	first := s.session(event.Full)
	s.say(first, "hello")
	s.awaitWebReply(2)
	var others []string
	for i := range 3 {
		others = append(others, s.session(event.Full))
		s.say(others[i], "hello")
	}
	status, _ := s.fetch(s.request("ui", http.MethodPost, "/api/sessions/"+first+"/stop", nil))
	wantEqual(t, "status of the stop", status, http.StatusOK)
	for _, session := range others {
		_, turn := await[event.TurnFinished](s, session, 0)
		wantEqual(t, "outcome", turn.Outcome, event.TurnDone)
	}
	wantEqual(t, "stops", c.count("/stop_stream"), 1)
	wantEqual(t, "conversations", c.count("/chat_session/create"), 4)
}

func TestWebChatMendsALostConversationAndARefusedProof(t *testing.T) {
	s, c := onWebChat(t, "")
	badProof := webReply{json: `{"code":40301,"msg":"INVALID_POW_RESPONSE"}`}
	c.play(webReply{text: "Noted."}, webReply{json: `{"code":0,"data":{"biz_code":26,"biz_msg":"invalid message id"}}`}, badProof)
	s.ok("run", "remember 7")
	s.ok("run", "--continue", "which number?")
	again := c.received()[3]
	wantText(t, again.Prompt, "remember 7", "=== assistant ", "Noted.", "which number?")
	wantEqual(t, "a new conversation", again.Chat != c.received()[0].Chat && again.Parent == 0, true)

	c.play(badProof, badProof)
	wantText(t, s.muyu("run", "--continue", "and now?").stderr, "takes no proof of work")
	wantEqual(t, "messages", len(c.received()), 6)
}

func TestWebChatHalts(t *testing.T) {
	until := time.Now().Add(24 * time.Hour)
	for name, h := range map[string]struct {
		reply, told string
		lifted      bool
	}{
		"mute":      {fmt.Sprintf(`{"code":0,"data":{"biz_code":5,"biz_data":{"mute_until":%d.5}}}`, until.Unix()), "muted this account until " + until.Format("2006-01-02 15:04"), false},
		"ban":       {`{"code":0,"data":{"biz_code":10,"biz_msg":"USER_IS_BANNED"}}`, "barred this account", true},
		"challenge": {"<html>Are you human?</html>", "challenge, which Muyu does not solve", true},
	} {
		t.Run(name, func(t *testing.T) {
			s, c := onWebChat(t, "")
			c.play(webReply{json: h.reply})
			wantText(t, s.muyu("run", "hi").stderr, h.told)
			s.kill("adapter")
			wantText(t, s.muyu("run", "hi").stderr, h.told)
			wantEqual(t, "requests", c.count(""), 4) // the token's check, a conversation, a challenge and the message
			s.login(webToken, "deepseek-web", "--accept-risk")
			wantEqual(t, "it works after signing in again", s.muyu("run", "hi").code == 0, h.lifted)
			wantEqual(t, "it has sent more", c.count("") > 4, h.lifted)
		})
	}
}

func TestWebChatIsOffUntilItsRiskIsAccepted(t *testing.T) {
	s := newStack(t)
	c := newWebChat(s, "model = 'deepseek-web/deepseek-v4-pro'")
	wantText(t, s.up().muyu("run", "hi").stderr, "web chat is off")
	wantText(t, s.login(webToken, "deepseek-web").stderr, "unofficial", "terms forbid automated use", "have been muted", "stays off")
	_, err := api.LogIn.Call(s.ctx(), s.conn(), api.LoginRequest{Provider: "deepseek-web", Key: webToken})
	wantText(t, fmt.Sprint(err), api.WebChatRisk)
	wantEqual(t, "requests", c.count(""), 0)

	wantText(t, s.login("expired-token", "deepseek-web", "--accept-risk").stderr, "refused the token (invalid token: Bearer [token])")
	s.signInToWebChat()
	s.ok("run", "hi")
	wantEqual(t, "model type", c.received()[0].ModelType, "expert")
	s.ok("logout")
	wantText(t, s.muyu("run", "hi").stderr, "web chat is off")
}

func TestWebChatContinuesForAClientOfTheAdapter(t *testing.T) {
	s, c := onWebChat(t, "")
	c.play(webReply{text: "Hello.\n"})
	messages := []object{{"role": "user", "content": "hi"}, {"role": "assistant", "content": "Hello."}, {"role": "user", "content": "more"}}
	for _, n := range []int{1, 3} {
		status, body := s.fetch(s.request("adapter", http.MethodPost, "/v1/chat/completions", object{"model": "deepseek-web/deepseek-v4-flash", "messages": messages[:n]}))
		wantEqual(t, "status; "+body, status, http.StatusOK)
	}
	first := c.received()[0]
	wantEqual(t, "the second message", c.received()[1], webMessage{Chat: first.Chat, Parent: first.id, ModelType: "default", Prompt: "more", Search: true, id: 4})
}
