package journal

import (
	_ "embed"
	"fmt"
	"strings"
)

// format is stored as the database's user_version. A released format's file never changes.
const format = 2

var (
	//go:embed formats/1.sql
	format1 string
	//go:embed formats/2.sql
	format2 string
)

// upgrade is the transaction that brings a log from an earlier format to the present one. A new log has format 0.
func upgrade(from int) string {
	steps := [format]string{format1, format2}
	return fmt.Sprintf(`BEGIN; %s PRAGMA user_version = %d; COMMIT;`, strings.Join(steps[from:], ""), format)
}
