//go:build !cgo && !crossvet

package journal

// Without cgo the SQLite driver builds and then fails at run time, so stop here.
// The crossvet tag lets the code for other systems be vetted with no C compiler for them.
var _ = Muyu_needs_cgo_Install_a_C_compiler_and_set_CGO_ENABLED_to_1
