package openai

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/muyu-harness/muyu/services/adapter/provider"
)

const listTimeout = 15 * time.Second

// Models asks the server which models it has. That costs nothing, and most servers check the key.
func (c *Client) Models(ctx context.Context, key string) ([]string, provider.Result) {
	ctx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	response, err := c.http.Do(c.newRequest(ctx, http.MethodGet, "models", key))
	if err != nil {
		return nil, provider.Result{Outcome: provider.Unreachable, Detail: errors.Unwrap(err).Error()}
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(io.LimitReader(response.Body, maxReply)) // a part of it is not JSON
	if response.StatusCode != http.StatusOK {
		return nil, c.hideSecrets(refusal(response.StatusCode, body), key)
	}
	var list struct{ Data []struct{ ID string } }
	if json.Unmarshal(body, &list) != nil {
		return nil, provider.Result{Outcome: provider.NotAnAPI, Detail: "it sent no list of models"}
	}
	var ids []string
	for _, model := range list.Data {
		ids = append(ids, model.ID)
	}
	slices.Sort(ids)
	return ids, provider.Result{Outcome: provider.OK}
}
