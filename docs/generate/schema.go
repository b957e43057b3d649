package main

import (
	"encoding/json"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/muyu-harness/muyu/shared/api"
	"github.com/muyu-harness/muyu/shared/event"
)

type object = map[string]any

// schemas names each struct once, under a prefix that suits the document.
// jsonschema-go would inline them all, and knows nothing of enums.
type schemas struct {
	prefix string
	named  object
}

func (s schemas) of(t reflect.Type) object {
	switch {
	case t == reflect.TypeFor[json.RawMessage]() || t.Kind() == reflect.Interface:
		return object{}
	case t == reflect.TypeFor[time.Time]():
		return object{"type": "string", "format": "date-time"}
	case t == reflect.TypeFor[[]byte]():
		return object{"type": "string", "contentEncoding": "base64"}
	}
	switch zero := reflect.Zero(t); {
	case t.Kind() == reflect.Pointer:
		return object{"anyOf": []object{s.of(t.Elem()), {"type": "null"}}}
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Array:
		return object{"type": []string{"array", "null"}, "items": s.of(t.Elem())}
	case t.Kind() == reflect.Map:
		return object{"type": []string{"object", "null"}, "additionalProperties": s.of(t.Elem())}
	case t.Kind() == reflect.Struct && t.Name() == "":
		return s.fields(t)
	case t.Kind() == reflect.Struct:
		name := t.String()
		if s.named[name] == nil {
			s.named[name] = true // a type may contain itself
			s.named[name] = s.fields(t)
		}
		return object{"$ref": s.prefix + name}
	case t.Implements(reflect.TypeFor[enum]()):
		return object{"type": "string", "enum": zero.Interface().(enum).Values()}
	case t.Kind() == reflect.Bool:
		return object{"type": "boolean"}
	case zero.CanInt() || zero.CanUint():
		return object{"type": "integer"}
	case zero.CanFloat():
		return object{"type": "number"}
	}
	return object{"type": "string"}
}

func (s schemas) fields(t reflect.Type, without ...string) object {
	properties, required := object{}, []string{}
	for _, f := range jsonFields(t) {
		if !slices.Contains(without, f.name) {
			if properties[f.name] = s.of(f.kind); !f.optional {
				required = append(required, f.name)
			}
		}
	}
	return object{"type": "object", "properties": properties, "required": required}
}

func eventSchema() object {
	s := schemas{"#/$defs/", object{}}
	var cases []object
	for _, kind := range event.Kinds() {
		properties := object{"data": s.fields(kind.Data)}
		if kind.Body != nil {
			properties["body"] = s.of(kind.Body)
		}
		cases = append(cases, object{
			"if":   object{"properties": object{"type": object{"const": kind.Name}, "v": object{"const": kind.Version}}},
			"then": object{"description": kind.Doc, "properties": properties},
		})
	}
	schema := s.fields(reflect.TypeFor[event.Event]())
	maps.Copy(schema, object{
		"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "A Muyu event",
		"required": []string{"seq", "id", "time", "type", "v", "data"}, "allOf": cases, "$defs": s.named,
	})
	return schema
}

func openAPI() object {
	s, paths := schemas{"#/components/schemas/", object{}}, map[string]object{}
	content := func(kind string, schema object) object { return object{kind: object{"schema": schema}} }
	stream := api.Spec{
		Name: "log.stream", Scope: api.Read, Route: "GET /api/events", Request: reflect.TypeFor[api.StreamQuery](), Reply: reflect.TypeFor[event.Event](),
		Doc: "Server-sent events, one for each event of the log. It honours Last-Event-ID.",
	}
	pathField := regexp.MustCompile(`:(\w+)`)
	for _, op := range append(api.Specs(), stream) {
		method, path, routed := strings.Cut(op.Route, " ")
		if !routed {
			continue
		}
		hasBody, parameters, inPath := method != "GET" && method != "DELETE", []object{}, []string{}
		for _, match := range pathField.FindAllStringSubmatch(path, -1) {
			inPath = append(inPath, match[1])
		}
		for _, f := range jsonFields(op.Request) {
			if slices.Contains(inPath, f.name) {
				parameters = append(parameters, object{"name": f.name, "in": "path", "required": true, "schema": s.of(f.kind)})
			} else if !hasBody {
				parameters = append(parameters, object{"name": f.name, "in": "query", "required": !f.optional, "schema": s.of(f.kind)})
			}
		}
		kind := "application/json"
		if op.Name == stream.Name {
			kind = "text/event-stream"
		}
		operation := object{
			"operationId": op.Name, "description": op.Doc, "parameters": parameters, "security": []object{{"token": []api.Scope{op.Scope}}},
			"responses": object{
				"200":     object{"description": "The reply.", "content": content(kind, s.of(op.Reply))},
				"default": object{"description": "A failure.", "content": content("application/json", s.of(reflect.TypeFor[api.Failure]()))},
			},
		}
		if hasBody {
			operation["requestBody"] = object{"content": content("application/json", s.fields(op.Request, inPath...))}
		}
		if path = pathField.ReplaceAllString(path, "{$1}"); paths[path] == nil {
			paths[path] = object{}
		}
		paths[path][strings.ToLower(method)] = operation
	}
	return object{
		"openapi": "3.1.0", "info": object{"title": "Muyu", "version": "1"}, "servers": []object{{"url": "http://127.0.0.1:8892"}}, "paths": paths,
		"components": object{"schemas": s.named, "securitySchemes": object{"token": object{"type": "http", "scheme": "bearer"}}},
	}
}
