package mcp

import (
	"cmp"
	"fmt"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/tool"
)

const maxDescription = 4 << 10

// describe gives every tool the effect that asks for approval. A server's hint that one only reads is its own claim.
func describe(t *sdk.Tool) event.ToolSpec {
	schema := map[string]any{"properties": map[string]any{}}
	given, _ := t.InputSchema.(map[string]any)
	for keyword, value := range given {
		if value != nil { // providers refuse the "required": null of servers written in Go
			schema[keyword] = value
		}
	}
	schema["type"] = "object" // without it, a provider refuses the whole request
	delete(schema, "$schema")
	description := cmp.Or(t.Description, t.Title)
	description = strings.ToValidUTF8(description[:min(len(description), maxDescription)], "")
	return event.ToolSpec{Name: t.Name, Description: description, Schema: event.JSON(schema), Effect: event.Exec}
}

// render gives the model the text, and programs the whole result if there is more to it.
func render(r *sdk.CallToolResult) (result tool.Result) {
	var parts []string
	plain, worded := r.StructuredContent == nil, false
	for _, content := range r.Content {
		_, isText := content.(*sdk.TextContent)
		parts, plain, worded = append(parts, words(content)), plain && isText, worded || isText
	}
	if !worded && r.StructuredContent != nil {
		parts = append(parts, string(event.JSON(r.StructuredContent)))
	}
	if result.Output = cmp.Or(strings.Join(parts, "\n"), "(no output)"); !plain {
		result.Data = r
	}
	if r.IsError {
		result.Code = "tool_error"
	}
	return result
}

func words(content sdk.Content) string {
	binary := func(kind string, data []byte) string {
		return fmt.Sprintf("[%s, %d bytes, not shown]", kind, len(data))
	}
	switch c := content.(type) {
	case *sdk.TextContent:
		return c.Text
	case *sdk.ImageContent:
		return binary(c.MIMEType, c.Data)
	case *sdk.AudioContent:
		return binary(c.MIMEType, c.Data)
	case *sdk.ResourceLink:
		return fmt.Sprintf("[%s](%s)", c.Name, c.URI)
	case *sdk.EmbeddedResource:
		if c.Resource != nil {
			return cmp.Or(c.Resource.Text, binary(c.Resource.URI, c.Resource.Blob))
		}
	}
	return "[content of another kind, not shown]"
}
