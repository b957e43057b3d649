package session

import (
	"slices"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

// What can wait in one session: messages, and their text and images in bytes.
const maxQueue, maxQueueSize = 1000, 128 << 20

type message struct {
	event.MessageQueued
	due bool // it steers, and the turn has come to a point where it can enter
}

func (s *State) applyToQueue(payload any) {
	switch p := payload.(type) {
	case *event.MessageQueued:
		s.queue, s.seen[p.Message] = append(s.queue, &message{MessageQueued: *p}), true
		s.run, s.held, s.paused, s.plan = p.Run, false, s.paused && s.turn != nil, ""
	case *event.MessageEdited:
		if m := s.queued(p.Message); m != nil {
			m.Body.Text = p.Body.Text
		}
	case *event.MessageSteered:
		if m := s.queued(p.Message); m != nil {
			m.Steer = true
		}
	case *event.MessageDeleted:
		s.dequeue(p.Message)
	case *event.QueueReordered:
		for _, id := range slices.Backward(p.Order) {
			if m := s.dequeue(id); m != nil {
				s.queue = slices.Insert(s.queue, 0, m)
			}
		}
	}
}

func (s *State) queued(id string) *message {
	if i := slices.IndexFunc(s.queue, func(m *message) bool { return m.Message == id }); i >= 0 {
		return s.queue[i]
	}
	return nil
}

func (s *State) dequeue(id string) *message {
	m := s.queued(id)
	s.queue = slices.DeleteFunc(s.queue, func(other *message) bool { return other == m })
	return m
}

func (s *State) queuedEvent(req api.SendRequest, run string) event.Event {
	p := event.MessageQueued{Message: req.Message, Run: run, Steer: req.Delivery == api.Steer, Client: req.Client, Budget: req.Budget}
	p.Body.Text, p.Body.Images = req.Text, req.Images
	return event.New(s.ID+".m."+req.Message, s.ID, p)
}

// Send queues a message, unless one with its id has been sent before.
func (s *State) Send(req api.SendRequest, run string) ([]event.Event, error) {
	switch {
	case s.seen[req.Message]:
		return nil, nil
	case s.Start.Manual:
		return nil, api.Errorf(api.Conflict, "session %s holds direct tool calls only; start another to talk to the model", s.ID)
	case s.isSubagent():
		return nil, s.notDirectly()
	case len(s.queue) >= maxQueue:
		return nil, api.Errorf(api.TooLarge, "%d messages are waiting already; let some run, or delete some", maxQueue)
	}
	if err := s.checkRoom(messageSize(req.Text, req.Images)); err != nil {
		return nil, err
	}
	events := []event.Event{s.queuedEvent(req, run)}
	switch {
	case req.Delivery == api.Now:
		events = append(events, s.runNow(req.Message)...)
	case s.paused && s.turn != nil && req.Delivery == api.Steer:
		events = append(events, s.Unpause(run)...)
	case s.paused && s.turn != nil && (req.Client != "" || !s.awaitsApproval()):
		// Whoever writes to a paused turn, instead of continuing it, has moved on.
		events = append(events, s.interrupt("user", true))
	}
	return events, nil
}

// runNow is "stop and run this". Its events are stored together or not at all.
func (s *State) runNow(message string) []event.Event {
	events := []event.Event{s.follow("reordered", event.QueueReordered{Order: []string{message}})}
	if s.turn != nil {
		events = append(events, s.interrupt("user", true))
	}
	return events
}

// Edit changes a queued message's text or delivery.
func (s *State) Edit(req api.EditRequest, run string) ([]event.Event, error) {
	if err := s.checkQueued(req.Message); err != nil {
		return nil, err
	}
	var events []event.Event
	if req.Text != "" {
		if err := s.checkRoom(len(req.Text) - len(s.queued(req.Message).Body.Text)); err != nil {
			return nil, err
		}
		events = append(events, s.follow("edited", event.MessageEdited{Message: req.Message, Body: event.Text{Text: req.Text}}))
	}
	switch {
	case req.Delivery == api.Steer && s.turn != nil && !s.turn.interrupted:
		events = append(events, s.follow("steered", event.MessageSteered{Message: req.Message}))
	case req.Delivery == api.Steer || req.Delivery == api.Now:
		events = append(events, s.runNow(req.Message)...)
	default:
		return events, nil
	}
	if s.paused || s.held {
		events = append(events, s.follow("resumed", event.SessionResumed{Run: run, Queue: true}))
	}
	return events, nil
}

// Delete drops a queued message.
func (s *State) Delete(message string) ([]event.Event, error) {
	if err := s.checkQueued(message); err != nil {
		return nil, err
	}
	return []event.Event{s.follow("deleted."+message, event.MessageDeleted{Message: message})}, nil
}

// Reorder moves queued messages to the front.
func (s *State) Reorder(order []string) ([]event.Event, error) {
	for _, message := range order {
		if err := s.checkQueued(message); err != nil {
			return nil, err
		}
	}
	return []event.Event{s.follow("reordered", event.QueueReordered{Order: order})}, nil
}

func (s *State) checkQueued(message string) error {
	switch {
	case s.queued(message) != nil:
		return nil
	case s.seen[message]:
		return api.Errorf(api.Conflict, "message %s has left the queue already", message)
	}
	return api.Errorf(api.NotFound, "session %s has no message %q", s.ID, message)
}

func (s *State) checkRoom(size int) error {
	for _, m := range s.queue {
		size += messageSize(m.Body.Text, m.Body.Images)
	}
	if size > maxQueueSize {
		return api.Errorf(api.TooLarge, "over %d MiB of messages would be waiting; let some run, or delete some", maxQueueSize>>20)
	}
	return nil
}

func messageSize(text string, images []string) int {
	size := len(text)
	for _, image := range images {
		size += len(image)
	}
	return size
}
