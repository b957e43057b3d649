// Package bus is the process that the others meet in: a NATS server, and the journal beside it.
package bus

import (
	"context"
	"errors"

	"github.com/nats-io/nats-server/v2/server"

	"github.com/muyu-harness/muyu/services/bus/journal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// Run serves until ctx ends, and returns once all that it started has stopped.
func Run(ctx context.Context, cfg config.Config) error {
	secret, err := cfg.Home.Secret()
	if err != nil {
		return err
	}
	store, err := journal.Open(cfg.Home.Path("log.db"))
	if err != nil {
		return err
	}
	defer store.Close()
	nats, err := listen(cfg.Ports, secret)
	if err != nil {
		return err
	}
	defer nats.Shutdown()
	conn, err := api.Connect(ctx, nats.InProcessConn, secret, api.Journal, cfg.Log)
	if err != nil {
		return err
	}
	defer conn.Close()

	j := journal.Serve(store, conn, cfg.Log)
	if err := errors.Join(conn.Flush(), cfg.Home.Ready("bus", nats.Addr().String())); err != nil {
		return err
	}
	j.Run(ctx)
	return nil
}

func listen(ports config.Ports, secret api.Secret) (*server.Server, error) {
	options := &server.Options{
		ServerName: "muyu", Host: "127.0.0.1", Port: ports.Bus,
		NoLog: true, NoSigs: true, NoSystemAccount: true,
		NoFastProducerStall:        true, // a frozen subscriber must not slow the writers
		NoSublistCache:             true, // most subjects are replies, and are used once
		CustomClientAuthentication: authenticator{secret},
	}
	if ports.Bus == 0 {
		options.Port = server.RANDOM_PORT
	}
	nats, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	if nats.Start(); nats.Addr() != nil {
		return nats, nil
	}
	// The server only logs why it could not listen, so find out by trying.
	nats.Shutdown()
	listener, err := ports.Listen("bus")
	if err != nil {
		return nil, err
	}
	return nil, errors.Join(errors.New("the NATS server did not start; try again"), listener.Close())
}
