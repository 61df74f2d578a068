//! Raw system calls that keep their errno. std.posix treats some errors as unreachable, and here a child decides
//! which errors occur. Nothing in this file allocates, so all of it may run between fork and exec.
const std = @import("std");
const linux = std.os.linux;

pub const Fd = linux.fd_t;
pub const Pid = linux.pid_t;
pub const Error = error{Errno};
pub const cwd: Fd = linux.AT.FDCWD;
pub const cloexec: u32 = @bitCast(linux.O{ .CLOEXEC = true });
pub const path_max = 4096;

/// The cause of the latest `error.Errno`.
pub var errno: linux.E = .SUCCESS;

pub fn fail(cause: linux.E) Error {
    errno = cause;
    return error.Errno;
}

pub fn errnoName() []const u8 {
    return std.enums.tagName(linux.E, errno) orelse "UNKNOWN";
}

pub fn check(rc: usize) Error!usize {
    const cause = linux.E.init(rc);
    return if (cause == .SUCCESS) rc else fail(cause);
}

/// Arguments are integers, pointers or null. An interrupted call is made again.
pub fn call(number: linux.SYS, args: anytype) Error!usize {
    var words: [6]usize = @splat(0);
    inline for (args, 0..) |arg, i| words[i] = word(arg);
    while (true) {
        const rc = linux.syscall6(number, words[0], words[1], words[2], words[3], words[4], words[5]);
        if (linux.E.init(rc) != .INTR) return check(rc);
    }
}

fn word(arg: anytype) usize {
    return switch (@typeInfo(@TypeOf(arg))) {
        .null => 0,
        .comptime_int => @bitCast(@as(isize, arg)),
        .int => |int| if (int.signedness == .signed) @bitCast(@as(isize, arg)) else arg,
        .pointer => |pointer| @intFromPtr(if (pointer.size == .slice) arg.ptr else arg),
        else => @intFromPtr(arg),
    };
}

/// A call whose value doesn't matter.
pub fn do(number: linux.SYS, args: anytype) Error!void {
    _ = try call(number, args);
}

/// A call that returns a descriptor or a process id.
pub fn handle(number: linux.SYS, args: anytype) Error!i32 {
    return @intCast(try call(number, args));
}

pub fn close(fd: Fd) void {
    _ = linux.close(fd);
}

/// openat2's rules for resolving a path.
pub const Resolve = packed struct(u64) {
    no_xdev: bool = false,
    no_magiclinks: bool = false,
    no_symlinks: bool = false,
    beneath: bool = false,
    _: u60 = 0,
};

pub fn open(dir: Fd, path: [*:0]const u8, flags: linux.O, resolve: Resolve) Error!Fd {
    const how = [3]u64{ @as(u32, @bitCast(flags)) | cloexec, if (flags.CREAT) 0o644 else 0, @bitCast(resolve) };
    // The kernel gives up with EAGAIN when a rename anywhere on the machine races with a link's "..".
    for (0..64) |_| {
        return handle(.openat2, .{ dir, path, &how, @sizeOf(@TypeOf(how)) }) catch |err| {
            if (errno == .AGAIN) continue;
            return err;
        };
    }
    return error.Errno;
}

pub fn stat(fd: Fd) Error!linux.Stat {
    return statAt(fd, "", linux.AT.EMPTY_PATH);
}

pub fn statAt(dir: Fd, name: [*:0]const u8, flags: u32) Error!linux.Stat {
    var status: linux.Stat = undefined;
    _ = try check(linux.fstatat(dir, name, &status, flags));
    return status;
}

pub fn read(fd: Fd, buffer: []u8) Error![]u8 {
    return buffer[0..try call(.read, .{ fd, buffer, buffer.len })];
}

pub fn readAt(fd: Fd, buffer: []u8, offset: u64) Error![]u8 {
    return buffer[0..try call(.pread64, .{ fd, buffer, buffer.len, offset })];
}

pub fn writeAt(fd: Fd, bytes: []const u8, offset: u64) Error!void {
    var done: usize = 0;
    while (done < bytes.len) done += try call(.pwrite64, .{ fd, bytes[done..], bytes.len - done, offset + done });
}

pub fn pipe() Error![2]Fd {
    var ends: [2]Fd = undefined;
    try do(.pipe2, .{ &ends, cloexec });
    return ends;
}

pub fn setNonblocking(fd: Fd) Error!void {
    try do(.fcntl, .{ fd, linux.F.SETFL, @as(u32, @bitCast(linux.O{ .NONBLOCK = true })) });
}

/// Returns 0 in the new process.
pub fn fork() Error!Pid {
    return handle(.clone, .{linux.SIG.CHLD});
}

/// Waits for one child and returns its wait status.
pub fn wait(pid: Pid) Error!u32 {
    var status: u32 = 0;
    try do(.wait4, .{ pid, &status, 0, null });
    return status;
}

/// Waits until a descriptor is ready, or until `deadline` on the clock of `now`.
pub fn poll(fds: []linux.pollfd, deadline: ?u64) Error!void {
    const left = (deadline orelse 0) -| now();
    var timeout: linux.timespec = .{ .sec = @intCast(left / 1000), .nsec = @intCast(left % 1000 * std.time.ns_per_ms) };
    try do(.ppoll, .{ fds, fds.len, @as(?*linux.timespec, if (deadline == null) null else &timeout), null });
}

/// A poll entry that waits for input. Without a descriptor it waits for nothing.
pub fn readable(fd: ?Fd) linux.pollfd {
    return .{ .fd = fd orelse -1, .events = linux.POLL.IN, .revents = 0 };
}

pub fn writable(fd: ?Fd) linux.pollfd {
    return .{ .fd = fd orelse -1, .events = linux.POLL.OUT, .revents = 0 };
}

pub fn sleep(milliseconds: u64) void {
    poll(&.{}, now() + milliseconds) catch {};
}

/// Milliseconds on the monotonic clock.
pub fn now() u64 {
    return @intCast(@divFloor(nanoseconds(.MONOTONIC), std.time.ns_per_ms));
}

pub fn nanoseconds(clock: linux.clockid_t) i128 {
    var time: linux.timespec = undefined;
    _ = linux.clock_gettime(clock, &time);
    return @as(i128, time.sec) * std.time.ns_per_s + time.nsec;
}

/// Room for a path under /proc.
pub const ProcPath = [64]u8;

pub fn procPath(buffer: *ProcPath, comptime format: []const u8, args: anytype) [:0]const u8 {
    return std.fmt.bufPrintZ(buffer, "/proc/" ++ format, args) catch unreachable;
}

/// Where the kernel says that an open file lies.
pub fn pathOf(fd: Fd, buffer: *[path_max]u8) Error![]const u8 {
    var link: ProcPath = undefined;
    return buffer[0..try call(.readlinkat, .{ cwd, procPath(&link, "self/fd/{d}", .{fd}), buffer, buffer.len })];
}

/// The names in an open folder, without "." and "..".
pub const Names = struct {
    fd: Fd,
    buffer: [2048]u8 align(8) = undefined,
    start: usize = 0,
    end: usize = 0,

    pub fn next(names: *Names) Error!?[:0]const u8 {
        while (true) {
            if (names.start == names.end) {
                names.end = try call(.getdents64, .{ names.fd, &names.buffer, names.buffer.len });
                names.start = 0;
                if (names.end == 0) return null;
            }
            const entry: *align(1) linux.dirent64 = @ptrCast(&names.buffer[names.start]);
            names.start += entry.reclen;
            const name = std.mem.span(@as([*:0]const u8, @ptrCast(&entry.name)));
            if (!std.mem.eql(u8, name, ".") and !std.mem.eql(u8, name, "..")) return name;
        }
    }
};
