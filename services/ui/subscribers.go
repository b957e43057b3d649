package ui

import (
	"context"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/home"
	"github.com/muyu-harness/muyu/shared/subscriber"
)

func serveSubscribers(conn *api.Conn, dir home.Dir) {
	api.ListSubscribers.Handle(conn, func(ctx context.Context, _ api.None) (api.SubscriberList, error) {
		list, err := subscriber.List(ctx, conn, dir)
		return api.SubscriberList{Subscribers: list}, err
	})
	api.RemoveSubscriber.Handle(conn, func(ctx context.Context, req api.SubscriberRef) (api.None, error) {
		return api.None{}, subscriber.Remove(ctx, dir, req.Name)
	})
}
