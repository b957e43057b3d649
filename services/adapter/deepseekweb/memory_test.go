package deepseekweb

import (
	"fmt"
	"slices"
	"testing"
)

func TestTheLastThousandConversationsAreRemembered(t *testing.T) {
	var m memory
	converse := func(chat int) {
		var parent link
		for reply := range int64(3) {
			next := link{fmt.Sprint(chat, "/", reply), place{fmt.Sprint(chat), 2 * reply}}
			m.advance(parent, next)
			parent = next
		}
	}
	knows := func(history string) bool {
		return slices.ContainsFunc(m.Links, func(l link) bool { return l.History == history })
	}
	for chat := range 1000 {
		converse(chat)
	}
	if !knows("0/2") {
		t.Error("the first of 1,000 is forgotten")
	}
	if converse(1000); knows("0/2") || !knows("1/2") {
		t.Errorf("of 1,001, the first is known: %t; the second: %t", knows("0/2"), knows("1/2"))
	}
}
