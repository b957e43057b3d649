package e2e

import "testing"

func TestProviderThatIsNotSetUpIsNamed(t *testing.T) {
	s := newStack(t)
	s.configure("providers.deepseek.base_url = '" + s.model.URL + "'").up()
	const want = "the provider deepseek is not set up: run `muyu login`"
	wantText(t, s.ok("models"), "\n"+want)
	wantText(t, s.fails("run", "--model", "deepseek-flash", "go"), want)
}
