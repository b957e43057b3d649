package provider

import (
	"encoding/json"
	"slices"
)

// AppendMessage adds one to a list in the form of [Request.Messages].
func AppendMessage(messages, message []byte) []byte {
	if len(messages) > 0 {
		messages = append(messages, ',')
	}
	return append(messages, message...)
}

// Decode takes a list in the form of [Request.Messages] apart.
func Decode[M any](messages []byte) (list []M, err error) {
	err = json.Unmarshal(slices.Concat([]byte("["), messages, []byte("]")), &list)
	return list, err
}
