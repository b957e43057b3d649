package ui

import (
	"context"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/home"
)

func serveHealth(conn *api.Conn, dir home.Dir) {
	api.ListServices.Handle(conn, func(context.Context, api.None) (list api.ServiceList, _ error) {
		for _, name := range []string{"bus", "agent", "adapter", "runner", "tools", "ui"} {
			p, _ := dir.Lookup(name)
			list.Services = append(list.Services, api.ServiceState{Name: name, PID: p.PID, Addr: p.Addr})
		}
		return list, nil
	})
}
