// Package bus is the process that the others meet in: a NATS server, and the journal beside it.
package bus

import (
	"context"
	"errors"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"

	"github.com/muyu-harness/muyu/services/bus/journal"
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/config"
)

// Run serves until ctx ends, and returns once all that it started has stopped.
func Run(ctx context.Context, cfg config.Config) error {
	store, err := journal.Open(cfg.Home.Path("log.db"))
	if err != nil {
		return err
	}
	defer store.Close()
	if cfg.Bus.URL != "" {
		conn, err := joinCluster(ctx, cfg)
		if err != nil {
			return err
		}
		return keepJournal(ctx, cfg, store, conn, "")
	}

	secret, err := cfg.Home.Secret()
	if err != nil {
		return err
	}
	embedded, err := listen(cfg.Ports, secret)
	if err != nil {
		return err
	}
	defer embedded.Shutdown()
	conn, err := api.Connect(ctx, "", api.Journal, cfg.Log, nats.InProcessServer(embedded), nats.Token(secret.Token(api.Journal)))
	if err != nil {
		return err
	}
	return keepJournal(ctx, cfg, store, conn, embedded.Addr().String())
}

func keepJournal(ctx context.Context, cfg config.Config, store *journal.Store, conn *api.Conn, addr string) error {
	defer conn.Close()
	j := journal.Serve(store, conn, cfg.Log)
	if err := errors.Join(conn.Flush(), cfg.Home.Ready("bus", addr)); err != nil {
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
	embedded, err := server.NewServer(options)
	if err != nil {
		return nil, err
	}
	if embedded.Start(); embedded.Addr() != nil {
		return embedded, nil
	}
	// The server only logs why it could not listen, so find out by trying.
	embedded.Shutdown()
	listener, err := ports.Listen("bus")
	if err != nil {
		return nil, err
	}
	return nil, errors.Join(errors.New("the NATS server did not start; try again"), listener.Close())
}
