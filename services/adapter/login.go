package adapter

import (
	"github.com/muyu-harness/muyu/services/adapter/deepseekweb"
	"github.com/muyu-harness/muyu/shared/config"
)

// webChat is the one that requests use, so that signing in waits its turn among them.
func (c *catalog) webChat() *deepseekweb.Chat {
	return c.configured[config.DeepSeekWeb].open().(*deepseekweb.Chat)
}
