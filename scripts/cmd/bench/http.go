package main

import (
	"bufio"
	"bytes"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
)

// post gives the task as the dashboard does: over HTTP, while it reads the session's events.
func (b *rig) post(s script, mode string) (timings, error) {
	if err := b.up(); err != nil {
		return timings{}, err
	}
	session := rand.Text()
	b.meter.begin(s)
	for _, request := range []struct {
		path   string
		fields map[string]string
	}{
		{"/api/sessions", map[string]string{"session": session, "cwd": b.workspace(), "mode": mode}},
		{"/api/sessions/" + session + "/messages", map[string]string{"text": prompt}},
	} {
		body, _ := json.Marshal(request.fields)
		reply, err := b.ask(http.MethodPost, request.path, body)
		if err != nil {
			return timings{}, err
		}
		_ = reply.Close()
	}
	stream, err := b.ask(http.MethodGet, "/api/events?after=0&session="+session, nil)
	if err != nil {
		return timings{}, err
	}
	defer stream.Close()
	for lines := bufio.NewReader(stream); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return timings{}, errors.Join(errors.New("the stream ended before the turn"), err)
		}
		if bytes.Contains(line, []byte(`"type":"turn.finished"`)) {
			if !bytes.Contains(line, []byte(`"outcome":"done"`)) {
				err = fmt.Errorf("the turn failed: %s", line)
			}
			return b.meter.end(), err
		}
	}
}

func (b *rig) ask(method, path string, body []byte) (io.ReadCloser, error) {
	request, err := http.NewRequest(method, b.addr+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+b.token)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode != http.StatusOK {
		defer response.Body.Close()
		said, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s %s: %s", method, path, said)
	}
	return response.Body, nil
}
