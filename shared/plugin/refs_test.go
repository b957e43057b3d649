package plugin

import (
	"encoding/json"
	"testing"
)

func TestOnlyASchemaThatNeverEndsIsRefused(t *testing.T) {
	for text, loops := range map[string]bool{
		`{"$ref":"#"}`: true,
		`{"properties":{"a":{"$ref":"#/$defs/a~1b"}},"$defs":{"a/b":{"anyOf":[{"not":{"$ref":"#/$defs/a~1b"}}]}}}`: true,
		`{"properties":{"a":{"$anchor":"a","$ref":"#a"}}}`:                                                         true,
		`{"properties":{"child":{"$ref":"#"}}}`:                                                                    false,
		`{"allOf":[{"$ref":"#/$defs/a"},{"$ref":"#/$defs/a"}],"$defs":{"a":{"items":{"$ref":"#/$defs/a"}}}}`:       false,
	} {
		var tool Tool
		if err := json.Unmarshal([]byte(text), &tool.Schema); err != nil {
			t.Fatal(err)
		}
		if _, err := tool.Validator(); (err != nil) != loops {
			t.Errorf("%s: %v", text, err)
		}
	}
}
