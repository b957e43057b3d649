// Command generate writes the reference pages from the Go declarations.
package main

//go:generate go run .

import (
	"embed"
	"encoding/json"
	"errors"
	"log"
	"os"
	"reflect"
	"strings"
	"text/template"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

//go:embed *.tmpl
var templates embed.FS

func main() {
	pages := template.Must(template.New("").Funcs(template.FuncMap{"fields": fields}).ParseFS(templates, "*.tmpl"))
	for _, name := range []string{"events.md", "api.md"} {
		file, err := os.Create("../" + name)
		if err == nil {
			err = errors.Join(pages.ExecuteTemplate(file, name+".tmpl", map[string]any{"Kinds": event.Kinds(), "Specs": api.Specs()}), file.Close())
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	for name, document := range map[string]any{"events.schema.json": eventSchema(), "openapi.json": openAPI()} {
		text, err := json.MarshalIndent(document, "", " ")
		if err = errors.Join(err, os.WriteFile("../"+name, append(text, '\n'), 0o644)); err != nil {
			log.Fatal(err)
		}
	}
}

// fields lists a struct's JSON fields, with ? after those that may be absent.
func fields(t reflect.Type) string {
	var names []string
	for _, f := range jsonFields(t) {
		if f.optional {
			f.name += "?"
		}
		if f.name = "`" + f.name + "`"; f.kind.Kind() == reflect.String && f.kind.Implements(reflect.TypeFor[enum]()) {
			f.name += " (" + strings.Join(reflect.Zero(f.kind).Interface().(enum).Values(), ", ") + ")"
		}
		names = append(names, f.name)
	}
	return strings.Join(names, ", ")
}

type field struct {
	name     string
	kind     reflect.Type
	optional bool
}

func jsonFields(t reflect.Type) (list []field) {
	if t == nil || t.Kind() != reflect.Struct {
		return nil
	}
	for f := range t.Fields() {
		switch name, options, _ := strings.Cut(f.Tag.Get("json"), ","); {
		case f.Anonymous && name == "":
			list = append(list, jsonFields(f.Type)...)
		case name != "" && name != "-":
			list = append(list, field{name, f.Type, options != ""})
		}
	}
	return list
}

type enum interface{ Values() []string }
