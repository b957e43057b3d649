package convert

import (
	"context"
	"errors"
	"io"
	"os"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == Command {
		_ = Serve()
		return
	}
	m.Run()
}

func htmlJob() Job { return Job{ContentType: "text/html; charset=utf-8", URL: "https://site.example/"} }

// idleChild does one job, and returns the child that did it.
func idleChild(t *testing.T, p *Pool) *child {
	t.Helper()
	if text, err := p.Convert(t.Context(), htmlJob(), []byte("<h1>Hi")); err != nil || text != (Text{Body: "# Hi"}) {
		t.Fatalf("got %+v, %v", text, err)
	}
	c := <-p.idle
	p.idle <- c
	t.Cleanup(c.kill)
	return c
}

func TestAChildIsReusedUntilItDies(t *testing.T) {
	p := NewPool()
	first := idleChild(t, p)
	if idleChild(t, p) != first {
		t.Error("a second child was started")
	}
	first.kill()
	if idleChild(t, p) == first {
		t.Error("the dead child was kept")
	}
}

// slowPage takes the converter minutes, because it joins the pieces of text one at a time.
func slowPage() []byte { return []byte(strings.Repeat("text<!---->", 1_000_000)) }

func TestAChildEndsWithItsParentEvenWhenBusy(t *testing.T) {
	c := idleChild(t, NewPool())
	if err := errors.Join(send(c.requests, htmlJob(), slowPage()), c.requests.(io.Closer).Close()); err != nil {
		t.Fatal(err)
	}
	if <-c.ended; !c.cmd.ProcessState.Success() {
		t.Errorf("it ended with %s", c.cmd.ProcessState)
	}
}

func TestCancellingEndsTheChild(t *testing.T) {
	p := NewPool()
	c := idleChild(t, p)
	ctx, cancel := context.WithCancel(t.Context())
	c.requests = watchedWriter{c.requests, cancel}
	if _, err := p.Convert(ctx, htmlJob(), slowPage()); !errors.Is(err, context.Canceled) || c.alive() {
		t.Errorf("got %v; the child lives: %t", err, c.alive())
	}
}

type watchedWriter struct {
	io.Writer
	before func()
}

func (w watchedWriter) Write(p []byte) (int, error) {
	w.before()
	return w.Writer.Write(p)
}

func TestAThirdConversionWaitsForOneOfTwo(t *testing.T) {
	p := NewPool()
	began := make(chan struct{}, 3)
	var children []*child
	for range 2 {
		children = append(children, idleChild(t, p))
		<-p.idle
	}
	ctx, cancel := context.WithCancel(t.Context())
	var busy sync.WaitGroup
	for _, c := range children {
		c.requests = watchedWriter{c.requests, sync.OnceFunc(func() { began <- struct{}{}; <-ctx.Done() })}
		p.idle <- c
		busy.Go(func() { _, _ = p.Convert(ctx, htmlJob(), nil) })
		<-began
	}
	brief, stop := context.WithTimeout(t.Context(), 300*time.Millisecond)
	defer stop()
	if text, err := p.Convert(brief, htmlJob(), []byte("third")); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %+v, %v", text, err)
	}
	cancel()
	busy.Wait()
	idleChild(t, p)
}
