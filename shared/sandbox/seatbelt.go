//go:build unix

package sandbox

import (
	_ "embed"
	"fmt"
	"path/filepath"
	"strings"
)

//go:embed seatbelt.sb
var seatbeltBase string

// seatbeltArgs returns the arguments of macOS's sandbox-exec, up to the command.
// The last rule that matches wins. Paths go in parameters, so none needs quoting.
func (p Policy) seatbeltArgs(writable []string) []string {
	var args []string
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	rule := func(form string, paths ...string) {
		for _, path := range paths {
			name := fmt.Sprint("P", len(args)/2)
			args = append(args, "-D", name+"="+path)
			fmt.Fprintf(&profile, form+"\n", `(param "`+name+`")`)
		}
	}
	rule("(allow file-write* (subpath %[1]s))\n(allow network-bind network-outbound (subpath %[1]s))", writable...)
	// Moving a folder away would free its name for one with other hooks, or for a link.
	rule("(deny file-write-unlink (literal %s))", writable...)
	rule("(deny file-write* (subpath %s))", p.Git.ReadOnly...)
	for _, folder := range p.Git.Writable {
		rule("(deny file-write* (literal %s))", filepath.Join(folder, "commondir"))
	}
	rule("(deny file-read* file-write* (subpath %s))", p.Hidden...)
	if !p.Offline {
		profile.WriteString(`(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*") (literal "/private/var/run/mDNSResponder"))
`)
	}
	return append(args, "-p", profile.String(), "--")
}
