package sandbox

import (
	"runtime"
	"slices"
	"unsafe"

	"golang.org/x/net/bpf"
	"golang.org/x/sys/unix"
)

// refusedCalls reach parts of the kernel that no program here needs, and where many of its bugs have been.
var refusedCalls = []uint32{
	unix.SYS_MOUNT, unix.SYS_UMOUNT2, unix.SYS_PIVOT_ROOT, unix.SYS_OPEN_TREE, unix.SYS_MOVE_MOUNT, unix.SYS_MOUNT_SETATTR,
	unix.SYS_FSOPEN, unix.SYS_FSCONFIG, unix.SYS_FSMOUNT, unix.SYS_FSPICK, unix.SYS_SETNS, unix.SYS_OPEN_BY_HANDLE_AT,
	unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY,
	unix.SYS_BPF, unix.SYS_PERF_EVENT_OPEN, unix.SYS_USERFAULTFD, unix.SYS_FANOTIFY_INIT,
	unix.SYS_IO_URING_SETUP, unix.SYS_IO_URING_ENTER, unix.SYS_IO_URING_REGISTER,
	unix.SYS_INIT_MODULE, unix.SYS_FINIT_MODULE, unix.SYS_DELETE_MODULE, unix.SYS_KEXEC_LOAD, unix.SYS_KEXEC_FILE_LOAD, unix.SYS_REBOOT,
	unix.SYS_SWAPON, unix.SYS_SWAPOFF, unix.SYS_SYSLOG, unix.SYS_ACCT, unix.SYS_QUOTACTL, unix.SYS_QUOTACTL_FD,
	unix.SYS_MOVE_PAGES, unix.SYS_MIGRATE_PAGES, unix.SYS_PIDFD_GETFD,
}

// debuggingCalls read and change other processes. Debuggers and sanitizers need them, and a browser does not.
var debuggingCalls = []uint32{unix.SYS_PTRACE, unix.SYS_PROCESS_VM_READV, unix.SYS_PROCESS_VM_WRITEV}

// lastKnownCall is the newest that these lists have been checked against. A later one, or one of the x32 ABI, seems not to exist.
const lastKnownCall = unix.SYS_MSEAL

// Offsets in the kernel's seccomp_data. An argument's low half comes first on both architectures.
const (
	callOffset, architectureOffset = 0, 4
	firstArgument                  = 16
)

var architectures = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}

type instructions = []bpf.Instruction

var (
	allow   = bpf.RetConstant{Val: unix.SECCOMP_RET_ALLOW}
	refuse  = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EPERM)}
	unknown = bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)}
)

func load(offset uint32) instructions { return instructions{bpf.LoadAbsolute{Off: offset, Size: 4}} }

func argument(index uint32) instructions { return load(firstArgument + 8*index) }

// when runs then, which must return, if the loaded word passes the test.
func when(test bpf.JumpTest, value uint32, then ...bpf.Instruction) instructions {
	return append(instructions{bpf.JumpIf{Cond: test, Val: value, SkipFalse: uint8(len(then))}}, then...)
}

func whenAny(values []uint32, result bpf.Instruction) (all instructions) {
	for _, value := range values {
		all = append(all, when(bpf.JumpEqual, value, result)...)
	}
	return all
}

// filter returns the seccomp program. Chromium makes user namespaces for its own sandbox, and a container's programs may not.
func filter(inContainer bool) instructions {
	program := slices.Concat(
		load(architectureOffset), when(bpf.JumpNotEqual, architectures[runtime.GOARCH], bpf.RetConstant{Val: unix.SECCOMP_RET_KILL_PROCESS}),
		load(callOffset), when(bpf.JumpGreaterThan, lastKnownCall, unknown), whenAny(refusedCalls, refuse),
		// These two type into a terminal.
		when(bpf.JumpEqual, unix.SYS_IOCTL, slices.Concat(argument(1), whenAny([]uint32{unix.TIOCSTI, unix.TIOCLINUX}, refuse), instructions{allow})...),
		// Some other families, such as AF_VSOCK, are not held by a network namespace.
		when(bpf.JumpEqual, unix.SYS_SOCKET, slices.Concat(
			argument(0), whenAny([]uint32{unix.AF_UNIX, unix.AF_INET, unix.AF_INET6}, allow),
			when(bpf.JumpNotEqual, unix.AF_NETLINK, bpf.RetConstant{Val: unix.SECCOMP_RET_ERRNO | uint32(unix.EAFNOSUPPORT)}),
			argument(2), whenAny([]uint32{unix.NETLINK_ROUTE, unix.NETLINK_KOBJECT_UEVENT}, allow), instructions{refuse},
		)...),
	)
	if !inContainer {
		return slices.Concat(program, whenAny(debuggingCalls, refuse), instructions{allow})
	}
	noUserNamespace := slices.Concat(argument(0), when(bpf.JumpBitsSet, unix.CLONE_NEWUSER, refuse), instructions{allow})
	return slices.Concat(program,
		when(bpf.JumpEqual, unix.SYS_CLONE3, unknown), // a filter cannot read its flags, and libc falls back to clone
		when(bpf.JumpEqual, unix.SYS_CLONE, noUserNamespace...), when(bpf.JumpEqual, unix.SYS_UNSHARE, noUserNamespace...), instructions{allow})
}

// installFilter holds for this thread, and for whatever it executes.
func installFilter(inContainer bool) error {
	//without:seccomp return nil
	assembled, err := bpf.Assemble(filter(inContainer))
	if err != nil {
		return err
	}
	program := make([]unix.SockFilter, len(assembled))
	for i, raw := range assembled {
		program[i] = unix.SockFilter{Code: raw.Op, Jt: raw.Jt, Jf: raw.Jf, K: raw.K}
	}
	header := &unix.SockFprog{Len: uint16(len(program)), Filter: &program[0]}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(header))); errno != 0 {
		return errno
	}
	return nil
}
