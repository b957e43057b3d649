package openai

import (
	"net/http"
	"testing"

	"github.com/muyu-harness/muyu/services/adapter/provider"
	"github.com/muyu-harness/muyu/shared/event"
)

func TestOllamasRefusalsOfALongPromptAreOverflows(t *testing.T) {
	for _, message := range []string{
		"the prompt is longer than the context length currently available to the model",
		"the input length exceeds the context length",
	} {
		if got := refusal(http.StatusBadRequest, event.JSON(object{"error": object{"message": message}})); got.Outcome != provider.TooLong {
			t.Errorf("%q: got %s", message, got.Outcome)
		}
	}
}
