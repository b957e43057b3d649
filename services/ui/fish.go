package ui

import (
	"context"
	"net/http"
	"strings"

	"github.com/labstack/echo/v4"
	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/httpd"
)

// mountFish relays the fish's signals. A client that falls behind misses some, since a late sound is of no use.
func mountFish(server *httpd.Server, conn *api.Conn) {
	server.Route(http.MethodGet, api.FishRoutes+"/stream", api.Read, func(c echo.Context) error {
		signals := make(chan *nats.Msg, 256)
		defer conn.SubscribeChan(api.FishSignals+"*", signals)()
		// A client that has the response's header hears all that it does next.
		// If the bus is away, the subscription is made when it is back.
		if conn.Connected() {
			_ = conn.Flush()
		}
		return httpd.ServeStream(c, func(ctx context.Context, stream *httpd.Stream) error {
			for {
				select {
				case msg := <-signals:
					stream.Add(0, strings.TrimPrefix(msg.Subject, api.FishSignals), msg.Data)
					if err := stream.Flush(); err != nil {
						return err
					}
				case <-ctx.Done():
					return nil
				}
			}
		})
	})
}
