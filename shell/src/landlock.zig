//! Landlock: which files a child may touch, which port it may dial, and that it signals and traces only its own kind.
//! Every right that this file knows and the kernel has is denied unless a rule grants it.
const std = @import("std");
const sys = @import("sys.zig");

pub const abi_min = 2;

/// The first version to govern each of these. Below it, seccomp.zig closes the gap.
pub const abi_truncate = 3;
pub const abi_tcp = 4;
pub const abi_device_ioctl = 5;
pub const abi_signals = 6;
pub const abi_unix_paths = 9;

pub const Access = packed struct(u64) {
    execute: bool = false,
    write_file: bool = false,
    read_file: bool = false,
    read_dir: bool = false,
    remove_dir: bool = false,
    remove_file: bool = false,
    make_char: bool = false,
    make_dir: bool = false,
    make_reg: bool = false,
    make_sock: bool = false,
    make_fifo: bool = false,
    make_block: bool = false,
    make_sym: bool = false,
    refer: bool = false,
    truncate: bool = false,
    ioctl_dev: bool = false,
    resolve_unix: bool = false,
    _: u47 = 0,

    pub const list: Access = .{ .read_dir = true };
    pub const read: Access = .{ .read_file = true, .read_dir = true };
    pub const run: Access = .{ .read_file = true, .read_dir = true, .execute = true };
    pub const device: Access = .{ .read_file = true, .write_file = true, .truncate = true };
    pub const everything: Access = @bitCast(@as(u64, (1 << 17) - 1));
    /// Anything but running files and making devices.
    pub const write: Access = everything.without(.{ .execute = true, .make_char = true, .make_block = true, .ioctl_dev = true });
    /// The rights that mean something on a file that is not a folder.
    const file: Access = .{ .execute = true, .write_file = true, .read_file = true, .truncate = true, .ioctl_dev = true, .resolve_unix = true };

    fn bits(access: Access) u64 {
        return @bitCast(access);
    }

    fn without(access: Access, other: Access) Access {
        return @bitCast(access.bits() & ~other.bits());
    }
};

/// 0 where the kernel has no Landlock, or has it turned off.
pub fn kernelAbi() u32 {
    const ask_version = 1;
    return @intCast(sys.call(.landlock_create_ruleset, .{ null, 0, ask_version }) catch 0);
}

pub const Ruleset = struct {
    fd: sys.Fd,
    handled: Access,

    const bind_tcp = 1;
    const connect_tcp = 2;
    const scope_abstract_sockets = 1;
    const scope_signals = 2;

    pub fn init(abi: u32) sys.Error!Ruleset {
        const handled = Access.everything.without(.{
            .truncate = abi < abi_truncate,
            .ioctl_dev = abi < abi_device_ioctl,
            .resolve_unix = abi < abi_unix_paths,
        });
        const attributes = [3]u64{
            handled.bits(),
            if (abi >= abi_tcp) bind_tcp | connect_tcp else 0,
            if (abi >= abi_signals) scope_abstract_sockets | scope_signals else 0,
        };
        return .{ .fd = try sys.handle(.landlock_create_ruleset, .{ &attributes, @sizeOf(@TypeOf(attributes)), 0 }), .handled = handled };
    }

    pub fn allow(ruleset: Ruleset, dir: sys.Fd, path: []const u8, access: Access) sys.Error!void {
        const name = std.posix.toPosixPath(path) catch return sys.fail(.NAMETOOLONG);
        const fd = try sys.open(dir, &name, .{ .PATH = true }, .{});
        defer sys.close(fd);
        const possible = if (std.os.linux.S.ISDIR((try sys.stat(fd)).mode)) Access.everything else Access.file;
        const rule: extern struct { access: u64 align(1), fd: sys.Fd align(1) } = .{
            .access = access.bits() & possible.bits() & ruleset.handled.bits(),
            .fd = fd,
        };
        const path_beneath = 1;
        try sys.do(.landlock_add_rule, .{ ruleset.fd, path_beneath, &rule, 0 });
    }

    /// On any address: keeping a child to loopback is the broker's part.
    pub fn allowPort(ruleset: Ruleset, port: u16) sys.Error!void {
        const net_port = 2;
        try sys.do(.landlock_add_rule, .{ ruleset.fd, net_port, &[2]u64{ connect_tcp, port }, 0 });
    }

    pub fn enforce(ruleset: Ruleset) sys.Error!void {
        try sys.do(.landlock_restrict_self, .{ ruleset.fd, 0 });
    }
};
