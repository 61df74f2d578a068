//! The two system call filters that a child runs under. A call that `known` doesn't list fails with ENOSYS, as on a
//! kernel that lacks it. For the others each filter's rules are tried in order, and a call that none decides is allowed.
const builtin = @import("builtin");
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const landlock = @import("landlock.zig");

/// Left out on purpose: io_uring, tracing and other processes' memory, mounts and namespaces, BPF, keys, System V and
/// POSIX queues, inotify (it tells of files that can't be read), and clone3 and openat2, whose flags a filter can't see.
const known =
    // Descriptors
    \\read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close close_range dup dup2 dup3 fcntl
    \\pipe pipe2 sendfile splice tee copy_file_range flock fsync fdatasync sync_file_range ftruncate fadvise64 readahead
    \\ioctl fallocate memfd_create setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr
    \\poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
    \\eventfd eventfd2 signalfd signalfd4 timerfd_create timerfd_settime timerfd_gettime
    // Files
    \\open openat creat stat fstat lstat fstatat64 statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    \\getdents getdents64 getcwd chdir fchdir umask mkdir mkdirat rmdir mknod mknodat link linkat symlink symlinkat
    \\unlink unlinkat rename renameat renameat2 truncate chmod fchmod fchmodat fchmodat2 utimensat
    \\chown fchown lchown fchownat getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr
    // Memory
    \\brk mmap munmap mremap mprotect msync madvise mincore mlock mlock2 munlock mlockall munlockall membarrier mseal
    \\mbind get_mempolicy set_mempolicy pkey_alloc pkey_free pkey_mprotect map_shadow_stack
    // Processes
    \\clone fork vfork execve execveat exit exit_group wait4 waitid pidfd_open prctl arch_prctl set_tid_address
    \\set_robust_list rseq futex futex_waitv futex_wake futex_wait futex_requeue getpid getppid gettid getpgid getpgrp
    \\setpgid getsid setsid getuid geteuid getgid getegid getresuid getresgid getgroups setuid setgid setreuid setregid
    \\setresuid setresgid capget capset getrlimit setrlimit prlimit64 getrusage getpriority setpriority ioprio_get ioprio_set
    \\sched_yield sched_getaffinity sched_setaffinity sched_getparam sched_setparam sched_getscheduler sched_setscheduler
    \\sched_getattr sched_setattr sched_get_priority_max sched_get_priority_min sched_rr_get_interval getcpu
    \\seccomp landlock_create_ruleset landlock_add_rule landlock_restrict_self
    // Signals and time
    \\rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigtimedwait rt_sigsuspend sigaltstack restart_syscall
    \\kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo pidfd_send_signal pause alarm getitimer setitimer nanosleep
    \\clock_nanosleep clock_gettime clock_getres gettimeofday time times timer_create timer_settime timer_gettime
    \\timer_getoverrun timer_delete uname sysinfo getrandom
    // Sockets
    \\socket socketpair bind listen accept accept4 connect shutdown getsockname getpeername getsockopt setsockopt
    \\sendto sendmsg sendmmsg recvfrom recvmsg recvmmsg
;

/// Known to the shell, and to no child.
const shell_only = "openat2 process_vm_readv pidfd_getfd";

pub const Options = struct {
    abi: u32,
    /// The child may make TCP sockets.
    network: bool = false,
    /// Files and sockets of other programs are in sight, which in a pod they are not.
    shared_machine: bool,
};

/// What the shell can live under as well. It installs this once, and every child inherits it.
pub fn common(options: Options) Filter {
    var filter: Filter = .{};
    filter.checkArchitecture();
    filter.checkKnown();

    // No namespace of its own, in which it would have capabilities.
    const clone = linux.CLONE;
    const namespaces = clone.NEWNS | clone.NEWCGROUP | clone.NEWUTS | clone.NEWIPC | clone.NEWUSER | clone.NEWPID | clone.NEWNET;
    filter.rule("clone", &.{.anyOf(0, namespaces)}, refuse(.PERM));

    // Limits and priorities: its own alone, which 0 names.
    filter.rule("prlimit64 sched_setaffinity sched_setparam sched_setscheduler sched_setattr", &.{.isNot(0, 0)}, refuse(.PERM));
    filter.rule("setpriority ioprio_set", &.{.isNot(1, 0)}, refuse(.PERM));
    filter.rule("setpriority", &.{.isNot(0, 0)}, refuse(.PERM)); // PRIO_PROCESS
    filter.rule("ioprio_set", &.{.isNot(0, 1)}, refuse(.PERM)); // IOPRIO_WHO_PROCESS

    // No hiding open files from the reaper.
    filter.rule("prctl", &.{ .is(0, @intFromEnum(linux.PR.SET_DUMPABLE)), .is(1, 0) }, refuse(.PERM));

    // Landlock doesn't see a memfd, so there is only the kind that can never be executed.
    filter.rule("memfd_create", &.{.masked(1, 8, 0)}, refuse(.NOSYS)); // MFD_NOEXEC_SEAL

    // fallocate takes gigabytes between two looks at the disk, and libc falls back on writing. An attribute or a lease
    // can be put on a file that is only open for reading.
    filter.rule("fallocate setxattr lsetxattr fsetxattr removexattr lremovexattr fremovexattr", &.{}, refuse(.OPNOTSUPP));
    filter.rule("fcntl", &.{.is(1, 1024)}, refuse(.PERM)); // F_SETLEASE

    filter.rule("kill", &.{.is(0, std.math.maxInt(u32))}, refuse(.PERM)); // -1, every process
    if (options.abi < landlock.abi_signals) {
        filter.rule("pidfd_send_signal", &.{}, refuse(.NOSYS));
        filter.rule("fcntl", &.{.is(1, linux.F.SETOWN)}, refuse(.PERM));
        filter.rule("fcntl", &.{.is(1, linux.F.SETOWN_EX)}, refuse(.PERM));
    }

    if (options.abi < landlock.abi_truncate) {
        filter.rule("truncate", &.{}, refuse(.ACCES));
        // O_TRUNC works with the access modes 0 and 3 as well, for which Landlock asks no right to write.
        const truncate = flags(.{ .TRUNC = true });
        inline for (.{ 0, 3 }) |mode| {
            filter.rule("open", &.{.masked(1, truncate | 3, truncate | mode)}, refuse(.ACCES));
            filter.rule("openat", &.{.masked(2, truncate | 3, truncate | mode)}, refuse(.ACCES));
        }
    }

    if (options.shared_machine) {
        // No file changes hands, and none is left behind that would run as its owner.
        filter.rule("chown fchown lchown fchownat", &.{}, refuse(.PERM));
        const creates = flags(.{ .CREAT = true, .TMPFILE = true }) & ~flags(.{ .DIRECTORY = true });
        const set_id = linux.S.ISUID | linux.S.ISGID;
        filter.rule("open", &.{ .anyOf(1, creates), .anyOf(2, set_id) }, refuse(.PERM));
        filter.rule("openat", &.{ .anyOf(2, creates), .anyOf(3, set_id) }, refuse(.PERM));
        filter.rule("creat mknod", &.{.anyOf(1, set_id)}, refuse(.PERM));
        filter.rule("mknodat", &.{.anyOf(2, set_id)}, refuse(.PERM));
    }
    filter.finish();
    return filter;
}

/// The rest, on top of `common`. It is kept short, since the kernel compiles it for every operation.
pub fn child(options: Options) Filter {
    var filter: Filter = .{};
    filter.emit(&.{Filter.load_number});
    filter.rule(shell_only, &.{}, refuse(.NOSYS));

    // No answering in the broker's place.
    filter.rule("seccomp", &.{.anyOf(1, linux.SECCOMP.FILTER_FLAG.NEW_LISTENER)}, refuse(.PERM));
    if (options.abi < landlock.abi_signals) filter.rule("kill tkill tgkill rt_sigqueueinfo rt_tgsigqueueinfo", &.{.isNot(0, 0)}, ask);
    // Landlock doesn't govern modes and times. In a pod, read-only mounts do.
    if (options.shared_machine) filter.rule("chmod fchmod fchmodat fchmodat2 utimensat", &.{}, ask);

    // Many ioctls change a file that is only open for reading. The terminal group, with FIONREAD and FIOCLEX, doesn't.
    filter.rule("ioctl", &.{ .masked(1, 0xff00, 'T' << 8), .isNot(1, linux.T.IOCSTI) }, allow);
    filter.rule("ioctl", &.{}, refuse(.NOTTY));

    const type_mask = 0xf;
    if (options.shared_machine and options.abi < landlock.abi_unix_paths) {
        // A datagram names its receiver where no filter can see. STREAM and SEQPACKET differ in one bit.
        filter.rule("socket socketpair", &.{ .is(0, linux.AF.UNIX), .masked(1, type_mask & ~@as(u32, 4), linux.SOCK.STREAM) }, allow);
        filter.rule("connect", &.{}, ask);
    } else {
        filter.rule("socket socketpair", &.{.is(0, linux.AF.UNIX)}, allow);
    }
    if (options.network) {
        // The broker makes the socket, tied to loopback: Landlock's rule is for a port on any address.
        inline for (.{ 0, linux.IPPROTO.TCP }) |protocol| {
            filter.rule("socket", &.{ .is(0, linux.AF.INET), .masked(1, type_mask, linux.SOCK.STREAM), .is(2, protocol) }, ask);
        }
        // Both get past Landlock's port rule: Fast Open connects, and listen binds.
        filter.rule("sendto sendmmsg", &.{.anyOf(3, linux.MSG.FASTOPEN)}, refuse(.OPNOTSUPP));
        filter.rule("sendmsg", &.{.anyOf(2, linux.MSG.FASTOPEN)}, refuse(.OPNOTSUPP));
        filter.rule("listen", &.{}, ask);
    }
    filter.rule("socket socketpair", &.{}, refuse(.ACCES));
    filter.finish();
    return filter;
}

const allow = linux.SECCOMP.RET.ALLOW;
/// The call waits for broker.zig to answer it.
const ask = linux.SECCOMP.RET.USER_NOTIF;

fn refuse(errno: linux.E) u32 {
    return linux.SECCOMP.RET.ERRNO | @as(u32, @intFromEnum(errno));
}

fn flags(open: linux.O) u32 {
    return @bitCast(open);
}

/// A test of an argument's low 32 bits, which is all that the kernel reads of those tested here.
const Condition = struct {
    argument: u32,
    mask: u32 = std.math.maxInt(u32),
    value: u32,
    equal: bool,

    fn is(argument: u32, value: u32) Condition {
        return .{ .argument = argument, .value = value, .equal = true };
    }

    fn isNot(argument: u32, value: u32) Condition {
        return .{ .argument = argument, .value = value, .equal = false };
    }

    fn masked(argument: u32, mask: u32, value: u32) Condition {
        return .{ .argument = argument, .mask = mask, .value = value, .equal = true };
    }

    fn anyOf(argument: u32, mask: u32) Condition {
        return .{ .argument = argument, .mask = mask, .value = 0, .equal = false };
    }
};

/// The numbers of those of `names` that this architecture has. A name that x86-64 lacks too is a typing error.
fn numbers(comptime names: []const u8) []const u32 {
    comptime {
        @setEvalBranchQuota(200_000);
        var list: []const u32 = &.{};
        var words = std.mem.tokenizeAny(u8, names, " \n");
        while (words.next()) |name| {
            _ = @field(linux.syscalls.X64, name);
            if (@hasField(linux.SYS, name)) list = list ++ .{@intFromEnum(@field(linux.SYS, name))};
        }
        return list;
    }
}

/// A classic BPF program. Between rules, its accumulator holds the call's number.
pub const Filter = struct {
    code: [256]Instruction = undefined,
    length: u16 = 0,
    /// Whether some rule needs the broker.
    asks: bool = false,

    const Instruction = extern struct { op: Op, if_true: u8 = 0, if_false: u8 = 0, k: u32 = 0 };
    const Op = enum(u16) {
        load_constant = 0x00,
        load = 0x20,
        @"and" = 0x54,
        shift_right_by_x = 0x7c,
        jump = 0x05,
        shift_right = 0x74,
        jump_if_equal = 0x15,
        jump_if_any = 0x45,
        @"return" = 0x06,
        a_to_x = 0x07,
    };
    const load_number: Instruction = .{ .op = .load, .k = @offsetOf(linux.SECCOMP.data, "nr") };
    const audit_arch = switch (builtin.cpu.arch) {
        .x86_64 => 0xc000003e,
        .aarch64 => 0xc00000b7,
        else => @compileError("paddock-shell runs on x86-64 and AArch64"),
    };

    fn emit(filter: *Filter, instructions: []const Instruction) void {
        @memcpy(filter.code[filter.length..][0..instructions.len], instructions);
        filter.length += @intCast(instructions.len);
    }

    /// The 32-bit calling convention numbers its calls differently.
    fn checkArchitecture(filter: *Filter) void {
        filter.emit(&.{
            .{ .op = .load, .k = @offsetOf(linux.SECCOMP.data, "arch") },
            .{ .op = .jump_if_equal, .k = audit_arch, .if_true = 1 },
            .{ .op = .@"return", .k = linux.SECCOMP.RET.KILL_PROCESS },
            load_number,
        });
    }

    /// Any of the calls `names` gets `verdict` when all the conditions hold.
    fn rule(filter: *Filter, comptime names: []const u8, conditions: []const Condition, verdict: u32) void {
        const calls = comptime numbers(names);
        if (calls.len == 0) return;
        if (verdict == ask) filter.asks = true;
        for (calls, 1..) |number, i| filter.emit(&.{.{ .op = .jump_if_equal, .k = number, .if_true = @intCast(calls.len - i) }});
        const last_call = filter.length - 1;
        var tests: [3]u16 = undefined;
        for (conditions, 0..) |condition, i| {
            filter.emit(&.{.{ .op = .load, .k = @offsetOf(linux.SECCOMP.data, "arg0") + 8 * condition.argument }});
            if (condition.mask != std.math.maxInt(u32)) filter.emit(&.{.{ .op = .@"and", .k = condition.mask }});
            tests[i] = filter.length;
            filter.emit(&.{.{ .op = .jump_if_equal, .k = condition.value }});
        }
        filter.emit(&.{.{ .op = .@"return", .k = verdict }});
        for (conditions, tests[0..conditions.len]) |condition, at| {
            const otherwise = if (condition.equal) &filter.code[at].if_false else &filter.code[at].if_true;
            otherwise.* = @intCast(filter.length - at - 1);
        }
        if (conditions.len > 0) filter.emit(&.{load_number});
        filter.code[last_call].if_false = @intCast(filter.length - last_call - 1);
    }

    /// `known` as a bitmap of 32 calls a word.
    fn checkKnown(filter: *Filter) void {
        var words: [15]u32 = @splat(0);
        for (comptime numbers(known ++ " " ++ shell_only)) |number| words[number / 32] |= @as(u32, 1) << @intCast(number % 32);
        filter.emit(&.{ .{ .op = .@"and", .k = 31 }, .{ .op = .a_to_x }, load_number, .{ .op = .shift_right, .k = 5 } });
        const first = filter.length;
        for (0..words.len) |i| filter.emit(&.{.{ .op = .jump_if_equal, .k = @intCast(i) }});
        const unknown = filter.length;
        filter.emit(&.{.{ .op = .@"return", .k = refuse(.NOSYS) }});
        for (words, filter.code[first..unknown], 0..) |word, *jump, i| {
            jump.if_true = @intCast(filter.length - (first + i) - 1);
            filter.emit(&.{ .{ .op = .load_constant, .k = word }, .{ .op = .jump, .k = @intCast(2 * (words.len - 1 - i)) } });
        }
        filter.emit(&.{
            .{ .op = .shift_right_by_x },
            .{ .op = .jump_if_any, .k = 1, .if_true = 1 },
            .{ .op = .@"return", .k = refuse(.NOSYS) },
            load_number,
        });
    }

    fn finish(filter: *Filter) void {
        filter.emit(&.{.{ .op = .@"return", .k = allow }});
    }

    /// Returns the descriptor on which the broker is asked, if a rule needs it.
    pub fn install(filter: *const Filter) sys.Error!?sys.Fd {
        const program: extern struct { length: u16, code: [*]const Instruction } = .{ .length = filter.length, .code = &filter.code };
        // Once the broker has taken a call, a signal must not make the child repeat it.
        const wait_killable_once_received = 1 << 5;
        const how: u32 = if (filter.asks) linux.SECCOMP.FILTER_FLAG.NEW_LISTENER | wait_killable_once_received else 0;
        const listener = try sys.handle(.seccomp, .{ linux.SECCOMP.SET_MODE_FILTER, how, &program });
        return if (filter.asks) listener else null;
    }
};

test "the node's profile allows every call that these filters may" {
    const profile = try std.json.parseFromSlice(
        struct { syscalls: []const struct { names: []const []const u8 } },
        std.testing.allocator,
        @embedFile("node_profile"),
        .{ .ignore_unknown_fields = true },
    );
    defer profile.deinit();
    var names = std.mem.tokenizeAny(u8, known ++ " openat2", " \n");
    while (names.next()) |name| {
        errdefer std.debug.print("{s} is missing\n", .{name});
        const spelling = if (std.mem.eql(u8, name, "fstatat64")) "newfstatat" else name;
        for (profile.value.syscalls) |group| {
            if (@import("Object.zig").contains(group.names, spelling)) break;
        } else return error.TestUnexpectedResult;
    }
}
