// Command typescript writes the dashboard's types from the Go declarations of
// events, operations and live deltas: one PACKAGE.gen.ts for each Go package.
package main

//go:generate go run . ../web/src

import (
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/live"
)

const suffix = ".gen.ts"

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: typescript FOLDER")
	}
	if err := write(os.Args[1], generate()); err != nil {
		log.Fatal(err)
	}
}

func generate() modules {
	all := modules{}
	declareEvents(all.module("event"))
	declareOps(all.module("api"))
	for _, t := range []reflect.Type{reflect.TypeFor[event.Event](), reflect.TypeFor[api.Failure](), reflect.TypeFor[live.Delta]()} {
		all.declare(t)
	}
	return all
}

func declareEvents(m *module) {
	var events strings.Builder
	for _, kind := range event.Kinds() {
		body := "never"
		if kind.Body != nil {
			body = m.typeOf(kind.Body)
		}
		fmt.Fprintf(&events, "  %s\n  %q: { data: %s; body?: %s };\n", comment(kind.Doc), kind.Name, m.typeOf(kind.Data), body)
	}
	m.declarations["EventsByType"] = "export interface EventsByType {\n" + events.String() + "}"
}

func declareOps(m *module) {
	var ops, routes strings.Builder
	for _, op := range api.Specs() {
		if method, path, routed := strings.Cut(op.Route, " "); routed {
			fmt.Fprintf(&ops, "  %s\n  %q: { request: %s; reply: %s };\n", comment(op.Doc), op.Name, m.typeOf(op.Request), m.typeOf(op.Reply))
			fmt.Fprintf(&routes, "  %q: [%q, %q],\n", op.Name, method, path)
		}
	}
	m.declarations["OpsByName"] = "export interface OpsByName {\n" + ops.String() + "}"
	m.declarations["routes"] = "export const routes = {\n" + routes.String() + "} as const;"
}

func comment(doc string) string { return "/** " + strings.ReplaceAll(doc, "*/", `*\/`) + " */" }

// write also removes the file of a package that is no longer used.
func write(dir string, all modules) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if name, generated := strings.CutSuffix(entry.Name(), suffix); generated && all[name] == nil {
			err = errors.Join(err, os.Remove(filepath.Join(dir, entry.Name())))
		}
	}
	for name, m := range all {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name+suffix), []byte(m.source()), 0o644))
	}
	return err
}
