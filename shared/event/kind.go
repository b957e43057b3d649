package event

import (
	"maps"
	"reflect"
	"slices"
	"strings"
)

// Kind describes one type of event.
type Kind struct {
	Name    string
	Version int
	Doc     string
	Data    reflect.Type
	Body    reflect.Type // nil if the event has no body

	bodyField int
}

// These are filled by the declarations in this package and never change afterwards.
var (
	kindsByName = map[string]*Kind{}
	kindsByType = map[reflect.Type]*Kind{}
)

// define declares P as the payload of the named event, and returns the name.
func define[P any](name string, version int, doc string) string {
	return register(name, version, doc, reflect.TypeFor[P]())
}

func register(name string, version int, doc string, data reflect.Type) string {
	kind := &Kind{Name: name, Version: version, Doc: doc, Data: data}
	for field := range data.Fields() {
		if field.Name == "Body" {
			kind.Body, kind.bodyField = field.Type, field.Index[0]
		}
	}
	kindsByName[name], kindsByType[data] = kind, kind
	return name
}

// Lookup finds a kind by its name.
func Lookup(name string) (*Kind, bool) {
	kind, ok := kindsByName[name]
	return kind, ok
}

// Kinds lists every kind, by name.
func Kinds() []*Kind {
	return slices.SortedFunc(maps.Values(kindsByName), func(a, b *Kind) int { return strings.Compare(a.Name, b.Name) })
}
