// Command follow prints each turn's end over plain NATS, and misses none: what
// is published only wakes it, and it reads the log from its cursor.
// Run `eval "$(muyu env)"` first.
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"time"

	"github.com/nats-io/nats.go"
)

func main() {
	nc, err := nats.Connect(os.Getenv("NATS_URL"), nats.MaxReconnects(-1))
	if err != nil {
		log.Fatal(err)
	}
	wake := make(chan *nats.Msg, 1)
	nc.SetErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}) // dropped wake-ups do not matter
	for _, subject := range []string{"muyu.events.*.turn.finished", "muyu.head"} {
		if _, err := nc.ChanSubscribe(subject, wake); err != nil {
			log.Fatal(err)
		}
	}
	for cursor := int64(0); ; {
		var page struct {
			Scanned, Head int64
			Events        []struct {
				Seq  int64
				Type string
			}
		}
		reply, err := nc.Request("muyu.read.log.read", fmt.Appendf(nil, `{"after":%d,"type":"turn.finished"}`, cursor), 5*time.Second)
		if err == nil {
			err = json.Unmarshal(reply.Data, &page)
		}
		for _, e := range page.Events {
			fmt.Println(e.Seq, e.Type)
		}
		if cursor = max(cursor, page.Scanned); err != nil || cursor >= page.Head {
			<-wake
		}
	}
}
