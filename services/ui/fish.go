package ui

import (
	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/httpd"
)

func mountFish(*httpd.Server, *api.Conn) {}
