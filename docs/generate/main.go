// Command generate writes the reference pages from the Go declarations.
package main

//go:generate go run .

import (
	"embed"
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
}

// fields lists a struct's JSON fields, with ? after those that may be absent.
func fields(t reflect.Type) string {
	if t == nil || t.Kind() != reflect.Struct {
		return ""
	}
	var names []string
	for _, field := range reflect.VisibleFields(t) {
		name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		if options != "" {
			name += "?"
		}
		if name = "`" + name + "`"; field.Type.Implements(reflect.TypeFor[enum]()) && field.Type.Kind() == reflect.String {
			name += " (" + strings.Join(reflect.Zero(field.Type).Interface().(enum).Values(), ", ") + ")"
		}
		names = append(names, name)
	}
	return strings.Join(names, ", ")
}

type enum interface{ Values() []string }
