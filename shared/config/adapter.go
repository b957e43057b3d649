package config

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"slices"
	"strings"
)

// Adapter is the [adapter] section.
type Adapter struct {
	IdleTimeoutS int `toml:"idle_timeout_s"` // how long a provider may send nothing
	Retries      int `toml:"retries"`
	RetryWaitMS  int `toml:"retry_wait_ms"` // before the first retry; it doubles from there
	MaxTokens    int `toml:"max_tokens"`    // 0 leaves the provider's default
}

func defaultAdapter() Adapter { return Adapter{IdleTimeoutS: 300, Retries: 5, RetryWaitMS: 500} }

func (a Adapter) check() error {
	return errors.Join(
		within("adapter.idle_timeout_s", a.IdleTimeoutS, 1, 86400),
		within("adapter.retries", a.Retries, 0, 20),
		within("adapter.retry_wait_ms", a.RetryWaitMS, 1, 10_000),
		within("adapter.max_tokens", a.MaxTokens, 0, 1<<24),
	)
}

// The environment variables that choose the provider. Only the adapter gets them.
const (
	DeepSeekKeyVariable = "DEEPSEEK_API_KEY"
	BaseURLVariable     = "MUYU_BASE_URL"
	APIKeyVariable      = "MUYU_API_KEY"
	ModelVariable       = "MUYU_MODEL"
	ScriptVariable      = "MUYU_SCRIPT"
)

// ProviderVariables lists them.
func ProviderVariables() []string {
	return []string{DeepSeekKeyVariable, BaseURLVariable, APIKeyVariable, ModelVariable, ScriptVariable}
}

// WithoutProvider returns an environment less the provider variables.
func WithoutProvider(env []string) []string {
	return slices.DeleteFunc(slices.Clone(env), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.Contains(ProviderVariables(), strings.ToUpper(name))
	})
}

// ProviderDigests lets two processes compare the provider variables that are set without showing them.
func ProviderDigests() map[string]string {
	digests := map[string]string{}
	for _, name := range ProviderVariables() {
		if value := os.Getenv(name); value != "" {
			sum := sha256.Sum256([]byte(value))
			digests[name] = hex.EncodeToString(sum[:])
		}
	}
	return digests
}
