package secrets

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/muyu-harness/muyu/shared/event"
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
	f, err := os.OpenFile(path+".new", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(event.JSON(v))
	if err = errors.Join(err, f.Sync(), f.Close()); err != nil {
		return errors.Join(err, os.Remove(f.Name()))
	}
	return os.Rename(f.Name(), path)
}
