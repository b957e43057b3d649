package e2e

import (
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/eventlog"
	"github.com/muyu-harness/muyu/shared/home"
)

const clusterToken = "cluster-token"

// natsNode is a node of the cluster, in a process of its own so that it can be killed.
func natsNode(route string) {
	certified := httptest.NewTLSServer(nil) // for its loopback certificate
	certified.Close()
	options := &server.Options{
		Host: "127.0.0.1", Port: server.RANDOM_PORT, Authorization: clusterToken, NoLog: true,
		TLSConfig: &tls.Config{Certificates: certified.TLS.Certificates}, TLSTimeout: patience.Seconds(), AuthTimeout: patience.Seconds(),
		Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: server.RANDOM_PORT},
	}
	if route != "" {
		options.Routes = server.RoutesFromStr("nats://" + route)
	}
	node, err := server.NewServer(options)
	if err != nil {
		panic(err)
	}
	node.Start()
	node.ReadyForConnections(patience)
	fmt.Println(node.Addr(), node.ClusterAddr())
	for node.NumRemotes() < 2 {
		time.Sleep(5 * time.Millisecond)
	}
	fmt.Println("formed")
	node.WaitForShutdown()
}

func startCluster(s *stack) (nodes []*process, urls []string) {
	route := ""
	for range 3 {
		cmd := exec.Command(os.Args[0])
		cmd.Env = append(os.Environ(), "NATS_NODE_ROUTE="+route)
		node := s.launch(cmd)
		eventually(s.t, "a node listens", func() bool { return strings.Contains(node.stdout.String(), "\n") })
		addrs := strings.Fields(node.stdout.String())
		nodes, urls, route = append(nodes, node), append(urls, "tls://"+addrs[0]), addrs[1]
	}
	for _, node := range nodes {
		eventually(s.t, "the cluster has formed", func() bool { return strings.Contains(node.stdout.String(), "formed") })
	}
	return nodes, urls
}

// host is another machine's home and workspace.
func (s *stack) host(name, settings string) *stack {
	other := *s
	other.home, other.dir = s.home+home.Dir("-"+name), s.dir+"-"+name
	s.must(os.MkdirAll(other.home.Path("run"), 0o700))
	s.must(os.Mkdir(other.dir, 0o755))
	other.env = append(slices.Clone(s.env), "MUYU_HOME="+string(other.home), "HOST_NAME="+name)
	return other.configure(settings)
}

func TestClusterLosesANodeMidTask(t *testing.T) {
	s := newStack(t)
	nodes, urls := startCluster(s)
	certified := httptest.NewTLSServer(nil)
	certified.Close()
	s.write("../ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certified.Certificate().Raw})))
	s.write("../token", clusterToken+"\r\n")
	// Everyone knows only the node that will die, and learns of the others from it.
	s.external = config.Bus{URL: urls[0], CA: filepath.Join(s.dir, "..", "ca.pem"), TokenFile: filepath.Join(s.dir, "..", "token")}
	settings := fmt.Sprintf("[bus]\nurl = %q\nca = %q\ntoken_file = %q\n", urls[0], s.external.CA, s.external.TokenFile)
	s.configure(settings).up()

	wantText(t, s.host("second", settings).muyu("up", "--no-open").stderr, "another journal already serves")
	far := s.host("far", settings+"join = true\n")
	wantText(t, far.muyu("up", "--no-open").stderr, "bus.join is set")
	far.start("serve", "runner", "--name", "far")
	far.start("serve", "tools", "--name", "far")
	eventually(t, "the far runner has announced", func() bool {
		_, err := api.StartSession.Call(s.ctx(), s.conn(), api.StartRequest{Session: "far", Runner: "far", Cwd: far.dir, Mode: event.Full})
		return err == nil
	})
	eventually(t, "its host lists it", func() bool { return strings.Contains(far.ok("status"), "runner-far") })

	const steps = 30
	s.model.answer(func(r request) reply {
		step := len(r.texts("tool")) / 2
		if step == steps {
			return says("done")
		}
		next := runs(fmt.Sprintf("echo %d $HOST_NAME >> count; [ %d != 5 ] || until [ -e go ]; do sleep 0.02; done", step, step))
		next.calls = append(next.calls, call{"web_fetch", `{"url":"not a URL"}`}) // for either tools process
		return next
	})
	near := s.start("run", "--mode", "full", "go")
	s.say("far", "go")
	eventually(t, "both are mid-task", func() bool { return strings.Contains(s.read("count"), "5") && strings.Contains(far.read("count"), "5") })
	far.write("go", "") // one goes on as the node dies, and the other is inside a command
	s.must(nodes[0].Process.Kill())
	s.write("go", "")
	r := near.wait()
	wantEqual(t, "answer; "+r.stderr, r.stdout, "done\n")
	_, finished := await[event.TurnFinished](s, "far", 0)
	wantEqual(t, "outcome", finished.Outcome, event.TurnDone)

	wantNear, wantFar := "", ""
	for step := range steps {
		wantNear, wantFar = wantNear+fmt.Sprintln(step), wantFar+fmt.Sprintln(step, "far")
	}
	wantEqual(t, "commands here", s.read("count"), wantNear)
	wantEqual(t, "commands there", far.read("count"), wantFar)
	seq, workers := int64(0), map[string]bool{}
	s.must(eventlog.Each(s.ctx(), s.conn(), api.Query{}, false, func(records []eventlog.Record) error {
		for _, r := range records {
			seq++
			wantEqual(t, "seq", r.Seq(), seq)
			switch _, payload, _ := r.Decode(); p := payload.(type) {
			case *event.ToolStarted:
				workers[p.Worker] = true
			case *event.ToolFinished:
				wantEqual(t, "a lost call", p.Outcome == event.Unknown, false)
			}
		}
		return nil
	}))
	wantEqual(t, "workers", fmt.Sprint(workers), "map[runner:true runner-far:true tools:true tools-far:true]")

	// A request about a session reaches that session's runner.
	do(s, api.RunTool, api.RunRequest{Session: "far", Tool: "shell", Args: asJSON(`{"command":"sleep 600","background":true}`)})
	wantEqual(t, "the job's folder", do(s, api.ListJobs, api.JobQuery{Session: "far"}).Jobs[0].Cwd, far.dir)
}
