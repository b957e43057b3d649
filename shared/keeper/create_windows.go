package keeper

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode/utf16"
	"unsafe"

	"golang.org/x/sys/windows"
)

// attributeJobList is PROC_THREAD_ATTRIBUTE_JOB_LIST. With it, a process is in its job before it first runs.
const attributeJobList = 0x2000d

// create calls CreateProcess, because os/exec can pass neither a job nor a
// pseudoconsole. With a console, output, errs and input are nil.
func create(spec Spec, job, console windows.Handle, script, output, errs, input *os.File) (windows.Handle, error) {
	attributes, err := windows.NewProcThreadAttributeList(3)
	if err != nil {
		return 0, err
	}
	defer attributes.Delete()
	startup := windows.StartupInfoEx{ProcThreadAttributeList: attributes.List()}
	// With a console the handles stay empty, or the command would get the service's own.
	startup.Cb, startup.Flags = uint32(unsafe.Sizeof(startup)), windows.STARTF_USESTDHANDLES
	flags := uint32(windows.EXTENDED_STARTUPINFO_PRESENT | windows.CREATE_UNICODE_ENVIRONMENT)
	inherited := []windows.Handle{windows.Handle(script.Fd())}
	if console != 0 {
		// This attribute's value is the handle itself, not its address.
		err = attributes.Update(windows.PROC_THREAD_ATTRIBUTE_PSEUDOCONSOLE, *(*unsafe.Pointer)(unsafe.Pointer(&console)), unsafe.Sizeof(console))
	} else {
		flags |= windows.CREATE_NO_WINDOW // a hidden console of its own, never Muyu's
		startup.StdInput, startup.StdOutput = windows.Handle(input.Fd()), windows.Handle(output.Fd())
		startup.StdErr = windows.Handle(errs.Fd())
		inherited = append(inherited, startup.StdInput, startup.StdOutput)
		if spec.Apart { // the list must hold no handle twice
			inherited = append(inherited, startup.StdErr)
		}
	}
	for _, handle := range inherited {
		err = errors.Join(err, windows.SetHandleInformation(handle, windows.HANDLE_FLAG_INHERIT, windows.HANDLE_FLAG_INHERIT))
	}
	line, badLine := windows.UTF16PtrFromString(windows.ComposeCommandLine(spec.Args))
	dir, badDir := windows.UTF16PtrFromString(spec.Dir)
	err = errors.Join(err, badLine, badDir,
		attributes.Update(windows.PROC_THREAD_ATTRIBUTE_HANDLE_LIST, unsafe.Pointer(&inherited[0]), uintptr(len(inherited))*unsafe.Sizeof(job)),
		attributes.Update(attributeJobList, unsafe.Pointer(&job), unsafe.Sizeof(job)))
	if err != nil {
		return 0, err
	}
	env := environmentBlock(append(slices.Clone(spec.Env), fmt.Sprintf("%s=%d", ScriptVariable, inherited[0])))
	var created windows.ProcessInformation
	if err := windows.CreateProcess(nil, line, nil, nil, true, flags, &env[0], dir, &startup.StartupInfo, &created); err != nil {
		return 0, fmt.Errorf("%s: %w", spec.Args[0], err)
	}
	_ = windows.CloseHandle(created.Thread)
	return created.Process, nil
}

// environmentBlock keeps the last value of each name, sorted as Windows expects.
func environmentBlock(env []string) []uint16 {
	env = (&exec.Cmd{Env: env}).Environ()
	name := func(entry string) string {
		before, _, _ := strings.Cut(entry, "=")
		return strings.ToUpper(before)
	}
	slices.SortStableFunc(env, func(a, b string) int { return strings.Compare(name(a), name(b)) })
	return utf16.Encode([]rune(strings.Join(env, "\x00") + "\x00\x00"))
}
