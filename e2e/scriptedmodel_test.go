package e2e

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

type scriptedStats struct {
	Done              bool
	StepsVerified     int  `json:"steps_verified"`
	PrefixStable      int  `json:"prefix_stable"`
	FaultSent         bool `json:"fault_sent"`
	FirstRequestBytes int  `json:"first_request_bytes"`
}

// TestReferenceModel runs Muyu against the model that measures any harness.
func TestReferenceModel(t *testing.T) {
	t.Parallel()
	program := filepath.Join(t.TempDir(), "scriptedmodel")
	build := exec.Command("go", "build", "-C", reference(t, "scriptedmodel"), "-o", program, ".")
	build.Env = append(os.Environ(), "GOWORK=off")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	run := func(s *stack, flags ...string) (stats scriptedStats) {
		model := s.launch(exec.Command(program, append(flags, "-addr", "127.0.0.1:0")...))
		eventually(s.t, "the model listens", func() bool { return strings.HasSuffix(model.stdout.String(), "\n") })
		url := "http://" + strings.TrimSpace(model.stdout.String())
		s.env = append(s.env, "MUYU_BASE_URL="+url+"/v1")
		wantEqual(s.t, "answer", s.ok("run", "--mode", "full", "go"), "done\n")
		response, err := http.Get(url + "/stats")
		s.must(err)
		defer response.Body.Close()
		s.must(json.NewDecoder(response.Body).Decode(&stats))
		return stats
	}

	t.Run("1,000 steps", func(t *testing.T) {
		stats := run(newStack(t), "-steps", "1000")
		wantEqual(t, "verified", stats.StepsVerified, 1000)
		wantEqual(t, "prefix-stable", stats.PrefixStable, 1000)
		wantEqual(t, "the first request is under 9 KB", stats.FirstRequestBytes < 9000, true)
	})
	for _, fault := range []string{"cut", "drop", "nofinish", "length", "lengthcut", "429", "500"} {
		t.Run(fault, func(t *testing.T) {
			s := newStack(t)
			stats := run(s, "-steps", "3", "-fault", fault, "-fault-step", "2", "-fault-command", "echo ran > ran; echo more")
			wantEqual(t, "the fault was sent", stats.FaultSent, true)
			wantEqual(t, "verified", stats.StepsVerified, 3)
			wantEqual(t, "ran", s.read("ran"), "")
		})
	}
}
