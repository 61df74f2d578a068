//! Answers the few calls that neither Landlock nor a static filter can judge. It runs in the reaper.
//!
//! A call is let through only when the decision rests on its registers. One that points into the child's memory is
//! performed here, on a copy, since another thread could change the original after the check. (The
//! answer to listen rests on what a descriptor is, which can change too; see there.)
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const tree = @import("tree.zig");
const within = @import("path.zig").within;

/// Takes one waiting call. `writable` are the real paths of the folders in which the child may write.
pub fn answer(listener: sys.Fd, writable: []const []const u8) void {
    var request = std.mem.zeroes(linux.SECCOMP.notif);
    sys.do(.ioctl, .{ listener, linux.SECCOMP.IOCTL_NOTIF.RECV, &request }) catch return;
    var response: linux.SECCOMP.notif_resp = .{ .id = request.id, .val = 0, .@"error" = 0, .flags = 0 };
    const call: Call = .{ .listener = listener, .id = request.id, .tid = @intCast(request.pid), .data = request.data, .writable = writable };
    if (call.decide()) |decision| {
        if (decision == .answered) return;
        if (decision == .let_through) response.flags = linux.SECCOMP.USER_NOTIF_FLAG_CONTINUE;
    } else |_| response.@"error" = -@as(i32, @intFromEnum(sys.errno));
    sys.do(.ioctl, .{ listener, linux.SECCOMP.IOCTL_NOTIF.SEND, &response }) catch {};
}

const Call = struct {
    listener: sys.Fd,
    id: u64,
    tid: sys.Pid,
    data: linux.SECCOMP.data,
    writable: []const []const u8,

    fn decide(call: Call) sys.Error!enum { let_through, done, answered } {
        const data = call.data;
        if (call.is("chmod")) {
            try call.chmod(try call.target(sys.cwd, data.arg0, 0), data.arg1);
        } else if (call.is("fchmod")) {
            try call.chmod(try call.target(int(data.arg0), null, 0), data.arg1);
        } else if (call.is("fchmodat") or call.is("fchmodat2")) {
            try call.chmod(try call.target(int(data.arg0), data.arg1, if (call.is("fchmodat2")) data.arg3 else 0), data.arg2);
        } else if (call.is("utimensat")) {
            try call.touch(try call.target(int(data.arg0), if (data.arg1 == 0) null else data.arg1, data.arg3), data.arg2);
        } else if (call.is("connect")) {
            try call.connect(int(data.arg0), data.arg1, data.arg2);
        } else if (call.is("socket")) {
            try call.giveLoopbackSocket(@truncate(data.arg1));
            return .answered;
        } else if (call.is("listen")) {
            // A TCP socket that is swapped in after this look listens on loopback, on a port that no child may dial.
            return if (try call.isUnixSocket(int(data.arg0))) .let_through else sys.fail(.ACCES);
        } else {
            // The rest send a signal, and name its receiver first.
            const receiver = int(data.arg0);
            if (tree.has(receiver)) return .let_through;
            const exists = receiver > 0 and linux.E.init(linux.kill(receiver, 0)) != .SRCH;
            return sys.fail(if (exists) .PERM else .SRCH);
        }
        return .done;
    }

    fn is(call: Call, comptime name: []const u8) bool {
        return @hasField(linux.SYS, name) and call.data.nr == @intFromEnum(@field(linux.SYS, name));
    }

    fn chmod(call: Call, file: sys.Fd, mode: u64) sys.Error!void {
        defer sys.close(file);
        var link: sys.ProcPath = undefined;
        try sys.do(.fchmodat, .{ sys.cwd, try call.ifWritable(file, &link), mode & 0o1777 });
    }

    fn touch(call: Call, file: sys.Fd, address: u64) sys.Error!void {
        defer sys.close(file);
        var times: [2]linux.timespec = undefined;
        if (address != 0 and (try call.memory(address, std.mem.asBytes(&times))).len < @sizeOf(@TypeOf(times))) return sys.fail(.FAULT);
        var link: sys.ProcPath = undefined;
        try sys.do(.utimensat, .{ sys.cwd, try call.ifWritable(file, &link), if (address == 0) 0 else @intFromPtr(&times), 0 });
    }

    /// A socket that is bound to a loopback address can reach no other host, and can't be bound anew.
    fn giveLoopbackSocket(call: Call, kind: u32) sys.Error!void {
        const socket = try sys.handle(.socket, .{ linux.AF.INET, kind, 0 });
        defer sys.close(socket);
        const address: std.net.Address = .initIp4(.{ 127, 0, 0, 1 }, 0);
        try sys.do(.bind, .{ socket, &address.any, address.getOsSockLen() });
        const gift: linux.SECCOMP.notif_addfd = .{
            .id = call.id,
            .flags = linux.SECCOMP.ADDFD_FLAG.SEND,
            .srcfd = @intCast(socket),
            .newfd = 0,
            .newfd_flags = kind & sys.cloexec,
        };
        try sys.do(.ioctl, .{ call.listener, linux.SECCOMP.IOCTL_NOTIF.ADDFD, &gift });
    }

    fn isUnixSocket(call: Call, fd: sys.Fd) sys.Error!bool {
        var link: sys.ProcPath = undefined;
        var name: [32]u8 = undefined;
        const length = try sys.call(.getxattr, .{ sys.procPath(&link, "{d}/fd/{d}", .{ call.tid, fd }), "system.sockprotoname", &name, name.len });
        return std.mem.startsWith(u8, name[0..length], "UNIX");
    }

    /// Only to a socket that has a path, in a writable folder.
    fn connect(call: Call, fd: sys.Fd, address: u64, length: u64) sys.Error!void {
        var given: [@sizeOf(linux.sockaddr.un) + 1]u8 = @splat(0);
        _ = try call.memory(address, given[0..@min(length, given.len - 1)]);
        const path: [*:0]const u8 = @ptrCast(given[@offsetOf(linux.sockaddr.un, "path")..]);
        if (path[0] == 0) return sys.fail(.ACCES);
        const file = try call.open(sys.cwd, std.mem.span(path), 0);
        defer sys.close(file);
        var peer: linux.sockaddr.un = .{ .path = @splat(0) };
        _ = try call.ifWritable(file, peer.path[0..@sizeOf(sys.ProcPath)]);

        const process = try sys.handle(.pidfd_open, .{ try call.processId(), 0 });
        defer sys.close(process);
        const socket = try sys.handle(.pidfd_getfd, .{ process, fd, 0 });
        defer sys.close(socket);
        // A full backlog would otherwise keep the reaper from its deadline.
        try sys.do(.setsockopt, .{ socket, linux.SOL.SOCKET, linux.SO.SNDTIMEO, &linux.timeval{ .sec = 0, .usec = 200_000 }, @sizeOf(linux.timeval) });
        defer _ = linux.setsockopt(socket, linux.SOL.SOCKET, linux.SO.SNDTIMEO, &@as([@sizeOf(linux.timeval)]u8, @splat(0)), @sizeOf(linux.timeval));
        try sys.do(.connect, .{ socket, &peer, @sizeOf(linux.sockaddr.un) });
    }

    /// A path by which to act on exactly this file. No child can move a file into or out of the writable folders.
    fn ifWritable(call: Call, file: sys.Fd, link: *sys.ProcPath) sys.Error![:0]const u8 {
        var buffer: [sys.path_max]u8 = undefined;
        const path = try sys.pathOf(file, &buffer);
        for (call.writable) |folder| if (within(folder, path)) return sys.procPath(link, "self/fd/{d}", .{file});
        return sys.fail(.PERM);
    }

    /// The file that the child means by a descriptor and, perhaps, a path at `address`.
    fn target(call: Call, dir: sys.Fd, address: ?u64, flags: u64) sys.Error!sys.Fd {
        var buffer: [sys.path_max]u8 = undefined;
        const bytes = try call.memory(address orelse return call.descriptor(dir), &buffer);
        const path = bytes[0 .. std.mem.indexOfScalar(u8, bytes, 0) orelse return sys.fail(.NAMETOOLONG) :0];
        if (path.len == 0 and flags & linux.AT.EMPTY_PATH != 0) return call.descriptor(dir);
        return call.open(dir, path, flags);
    }

    fn open(call: Call, dir: sys.Fd, path: [:0]const u8, flags: u64) sys.Error!sys.Fd {
        // libc spells a descriptor this way, and here "self" would be the reaper.
        const own = "/proc/self/fd/";
        if (std.mem.startsWith(u8, path, own)) return call.descriptor(std.fmt.parseInt(u31, path[own.len..], 10) catch return sys.fail(.PERM));
        const base = try call.descriptor(if (path[0] == '/') sys.cwd else dir);
        defer sys.close(base);
        return sys.open(base, path, .{ .PATH = true, .NOFOLLOW = flags & linux.AT.SYMLINK_NOFOLLOW != 0 }, .{ .no_magiclinks = true });
    }

    fn descriptor(call: Call, fd: sys.Fd) sys.Error!sys.Fd {
        var buffer: sys.ProcPath = undefined;
        const link = if (fd == sys.cwd) sys.procPath(&buffer, "{d}/cwd", .{call.tid}) else sys.procPath(&buffer, "{d}/fd/{d}", .{ call.tid, fd });
        return sys.open(sys.cwd, link, .{ .PATH = true }, .{}) catch sys.fail(.BADF);
    }

    /// As much of the range as is mapped.
    fn memory(call: Call, address: u64, buffer: []u8) sys.Error![]u8 {
        const local = [2]usize{ @intFromPtr(buffer.ptr), buffer.len };
        return buffer[0..try sys.call(.process_vm_readv, .{ call.tid, &local, 1, &[2]usize{ address, buffer.len }, 1, 0 })];
    }

    fn processId(call: Call) sys.Error!sys.Pid {
        var path: sys.ProcPath = undefined;
        const file = try sys.open(sys.cwd, sys.procPath(&path, "{d}/status", .{call.tid}), .{}, .{});
        defer sys.close(file);
        var buffer: [256]u8 = undefined;
        const status = try sys.read(file, &buffer);
        const label = "\nTgid:\t";
        const start = std.mem.indexOf(u8, status, label) orelse return sys.fail(.SRCH);
        return std.fmt.parseInt(sys.Pid, std.mem.sliceTo(status[start + label.len ..], '\n'), 10) catch sys.fail(.SRCH);
    }
};

fn int(register: u64) i32 {
    return @bitCast(@as(u32, @truncate(register)));
}
