package sandbox

import (
	"os"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// filter is a seccomp program that refuses whole families of sockets. A nil one refuses nothing.
type filter []unix.SockFilter

// auditArch is 0 on a processor whose system calls the filter was not written for. Those listed are little-endian, and have no socketcall.
func auditArch() uint32 {
	return map[string]uint32{
		"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64, "riscv64": unix.AUDIT_ARCH_RISCV64, "loong64": unix.AUDIT_ARCH_LOONGARCH64,
	}[runtime.GOARCH]
}

// newFilter leaves socketpair alone, which reaches no stranger's stream and which runtimes start their children with.
func newFilter(noUnix, noNetwork bool) (f filter) {
	if !noUnix && !noNetwork {
		return nil
	}
	const (
		number, arch, firstArgument = 0, 4, 16 // offsets in seccomp_data
		x32                         = 0x40000000
		allowed                     = unix.SECCOMP_RET_ALLOW
		unknown                     = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	)
	load := func(offset uint32) {
		f = append(f, unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset})
	}
	end := func(verdict uint32) { f = append(f, unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K, K: verdict}) }
	when := func(test uint16, value, verdict uint32) {
		f = append(f, unix.SockFilter{Code: unix.BPF_JMP | test | unix.BPF_K, K: value, Jf: 1})
		end(verdict)
	}
	unless := func(value, verdict uint32) {
		f = append(f, unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ | unix.BPF_K, K: value, Jt: 1})
		end(verdict)
	}
	refusedIf := map[bool]uint32{false: allowed, true: unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)}

	load(arch) // a 32-bit program has other numbers
	unless(auditArch(), unknown)
	load(number)
	when(unix.BPF_JGE, x32, unknown)
	when(unix.BPF_JEQ, unix.SYS_IO_URING_SETUP, unknown) // it opens sockets without the system call
	unless(unix.SYS_SOCKET, allowed)
	load(firstArgument)
	when(unix.BPF_JEQ, unix.AF_UNIX, refusedIf[noUnix])
	when(unix.BPF_JEQ, unix.AF_NETLINK, allowed)
	end(refusedIf[noNetwork])
	return f
}

// restrictThread binds the calling thread, which must have given up new privileges, and all that it starts.
func (f filter) restrictThread() error {
	if f == nil {
		return nil
	}
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	// Without the flag, older kernels also turn on a mitigation that slows every build.
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return os.NewSyscallError("seccomp", errno)
	}
	return nil
}
