package ui

import (
	"embed"
	"io/fs"
	"net/http"
	"path"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/muyu-harness/muyu/shared/httpd"
)

// dist is web/ as built. It is committed, so that running Muyu needs no Node.
//
//go:embed dist
var dist embed.FS

const contentSecurityPolicy = "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

func mountAssets(server *httpd.Server) {
	_ = fs.WalkDir(dist, "dist", func(file string, entry fs.DirEntry, _ error) error { // embedded files cannot fail
		if !entry.IsDir() {
			server.Public(http.MethodGet, strings.TrimSuffix(strings.TrimPrefix(file, "dist"), "index.html"), serveAsset(file))
		}
		return nil
	})
}

func serveAsset(file string) echo.HandlerFunc {
	return func(c echo.Context) error {
		content, err := dist.ReadFile(file)
		if err != nil {
			return err
		}
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentSecurityPolicy)
		header.Set("Referrer-Policy", "no-referrer")
		if header.Set("Cache-Control", "no-cache"); strings.HasPrefix(file, "dist/assets/") { // named by their content
			header.Set("Cache-Control", "max-age=31536000, immutable")
		}
		return c.Blob(http.StatusOK, contentType(file), content)
	}
}

// contentType does not ask package mime, which takes the types of Windows' registry.
// Some programs put wrong ones there, and a browser then refuses the file.
func contentType(file string) string {
	switch extension := path.Ext(file); extension {
	case ".html", ".css":
		return "text/" + extension[1:] + "; charset=utf-8"
	case ".js":
		return "text/javascript; charset=utf-8"
	case ".json":
		return "application/json"
	case ".svg":
		return "image/svg+xml"
	}
	return "text/plain; charset=utf-8"
}
