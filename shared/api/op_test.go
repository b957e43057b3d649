package api

import (
	"bytes"
	"encoding/json"
	"reflect"
	"testing"

	"github.com/muyu-harness/muyu/shared/event"
)

// FuzzRequests holds the decoding of every operation's request to encoding/json, and what it accepts to a round trip.
func FuzzRequests(f *testing.F) {
	specs := Specs()
	for i, op := range specs {
		f.Add(uint8(i), encode(reflect.New(op.Request).Interface()))
	}
	f.Add(uint8(0), []byte(`{"session":"木\ud800","Session":null} x`))
	for i, op := range specs {
		if op.Name == AppendEvents.Name {
			f.Add(uint8(i), []byte(`{"events":[{"seq":-1,"id":"a\n\ud83d\ude00","time":"2027-01-02T03:04:05.678+08:00","v":1,"data":{"a":[1e3,true,null]},"body":null},null],"epoch":10}`))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, data []byte) {
		request := specs[int(which)%len(specs)].Request
		got, want, again := reflect.New(request).Interface(), reflect.New(request).Interface(), reflect.New(request).Interface()
		if _, own := got.(json.Unmarshaler); own || len(bytes.TrimSpace(data)) == 0 {
			return
		}
		reference := json.NewDecoder(bytes.NewReader(bytes.TrimSpace(data)))
		reference.DisallowUnknownFields()
		valid := json.Valid(bytes.TrimSpace(data)) && reference.Decode(want) == nil
		if err := DecodeStrict(data, got); (err == nil) != valid {
			t.Fatalf("%s: %v, though encoding/json says valid is %v", request, err, valid)
		} else if err != nil {
			return
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("got %+v, want %+v", got, want)
		}
		if v, ok := got.(interface{ Validate() error }); ok && v.Validate() != nil {
			return
		}
		if err := event.Unmarshal(encode(got), again); err != nil || !bytes.Equal(encode(again), encode(got)) {
			t.Fatalf("%s came back as %s: %v", encode(got), encode(again), err)
		}
	})
}
