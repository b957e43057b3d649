package secrets

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/muyu-harness/muyu/shared/event"
	"github.com/muyu-harness/muyu/shared/textfile"
)

// ReadFile decodes a file that [WriteFile] wrote. A missing one leaves v as it is.
func ReadFile(path string, v any) error {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// The decoder's own error could quote a secret.
	if err == nil && json.Unmarshal(data, v) != nil {
		return fmt.Errorf("%s is damaged; mend or delete it", path)
	}
	return err
}

// WriteFile replaces a file that only its owner can read. A crash leaves the old one or the new.
func WriteFile(path string, v any) error {
	_ = os.Chmod(path, 0o600) // if it exists, since its permissions are kept
	return textfile.Write(path, event.JSON(v))
}
