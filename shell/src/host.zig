//! What an image and a pod provide, made up for the standalone shell from the machine that it runs on.
//!
//! Libraries are granted one by one. Granting /usr/lib would be simpler, but programs lie there too, and the ELF
//! loader runs whatever can be read.
const builtin = @import("builtin");
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const within = @import("path.zig").within;
const Elf = @import("Elf.zig");
const Object = @import("Object.zig");
const Profile = @import("Profile.zig");
const Result = @import("Result.zig");
const Error = error{OutOfMemory};

const loader_cache = "/etc/ld.so.cache";
const multiarch = @tagName(builtin.cpu.arch) ++ "-linux-gnu";
const library_folders = [_][]const u8{ "/lib/" ++ multiarch, "/usr/lib/" ++ multiarch, "/lib64", "/usr/lib64", "/lib", "/usr/lib", "/usr/local/lib" };
const data = [_][]const u8{ loader_cache, "/etc/localtime", "/etc/mime.types", "/etc/ssl/openssl.cnf", "/usr/lib/locale", "/usr/share/zoneinfo" };
/// Loaded at run time by libc, or by the native modules of Python wheels and Node.js packages.
const base_libraries = [_][]const u8{ "libgcc_s.so.1", "libstdc++.so.6", "libz.so.1", "libm.so.6", "libpthread.so.0", "libdl.so.2", "librt.so.1", "libutil.so.1" };

/// Finds each executable on PATH, with what it needs.
pub fn profile(names: []const []const u8, result: *Result) Result.Error!Profile {
    const arena = result.arena;
    var survey: Survey = .{ .arena = arena, .cache = std.fs.cwd().readFileAlloc(std.heap.page_allocator, loader_cache, 16 << 20) catch "" };
    defer std.heap.page_allocator.free(survey.cache);
    var search_path: std.ArrayList([]const u8) = .empty;
    var folders = std.mem.tokenizeScalar(u8, std.posix.getenv("PATH") orelse "", ':');
    while (folders.next()) |folder| for (names) |name| {
        // A relative folder could be the workspace, where a child may have left a program of that name.
        if (folder[0] != '/' or survey.profile.programs.contains(name) or std.mem.indexOfScalar(u8, name, '/') != null) continue;
        const path = try survey.program(try std.fs.path.joinZ(arena, &.{ folder, name })) orelse continue;
        try survey.profile.programs.put(arena, name, path);
        const home = std.fs.path.dirname(path).?;
        if (!Object.contains(search_path.items, home)) try search_path.append(arena, home);
    };
    for (names) |name| {
        if (!survey.profile.programs.contains(name)) {
            return result.refuse(.sandbox_unavailable, "the manifest lists the executable {s}, which is not on PATH", .{name});
        }
    }
    for (data) |path| _ = try survey.grant(&survey.profile.read, path);
    survey.profile.search_path = if (search_path.items.len == 0) Profile.bin else try std.mem.join(arena, ":", search_path.items);
    return survey.profile;
}

const Survey = struct {
    arena: std.mem.Allocator,
    cache: []const u8,
    profile: Profile = .{},

    /// Returns the path to start, or null if there is no program at `found`.
    fn program(survey: *Survey, found: [:0]const u8) Error!?[:0]const u8 {
        const stat = sys.statAt(sys.cwd, found, 0) catch return null;
        if (!linux.S.ISREG(stat.mode) or stat.mode & 0o111 == 0) return null;
        const name = std.fs.path.basename(found);
        const python = std.mem.startsWith(u8, name, "python");
        const path = if (python and try Elf.read(survey.arena, found) == null) try survey.behindShim(found) orelse return null else found;
        const real = try survey.realPath(path) orelse return null;
        try survey.binary(&survey.profile.execute, real, &.{});

        const prefix = std.fs.path.dirname(std.fs.path.dirname(real).?) orelse "/";
        if (python) {
            const environment = std.fs.path.dirname(std.fs.path.dirname(path).?) orelse "/";
            _ = try survey.grant(&survey.profile.read, try survey.join(environment, "pyvenv.cfg"));
            for ([_][]const u8{ prefix, environment, "/usr/local" }) |root| {
                for ([_][]const u8{ "lib", "lib64" }) |lib| try survey.pythonLibrary(try survey.join(root, lib), real);
            }
            try survey.pythonLibrary("/etc", real);
        } else if (std.mem.eql(u8, name, "git")) {
            for ([_][]const u8{ "lib/git-core", "libexec/git-core" }) |helpers| _ = try survey.grant(&survey.profile.execute, try survey.join(prefix, helpers));
            for ([_][]const u8{ "share/git-core", "etc/gitconfig" }) |file| _ = try survey.grant(&survey.profile.read, try survey.join(prefix, file));
            for ([_][]const u8{ "/etc/gitconfig", "/etc/gitattributes" }) |file| _ = try survey.grant(&survey.profile.read, file);
        } else if (std.mem.eql(u8, name, "node")) {
            for ([_][]const u8{ "share/nodejs", "ssl/openssl.cnf" }) |file| _ = try survey.grant(&survey.profile.read, try survey.join(prefix, file));
        } else return path;
        for (base_libraries) |library_name| try survey.library(library_name, &.{});
        return path;
    }

    /// pyenv and its like put a shell script on PATH. Only running it, unconfined, tells which Python it stands for.
    fn behindShim(survey: *Survey, shim: []const u8) Error!?[:0]const u8 {
        const argv = [_][]const u8{ shim, "-I", "-c", "import sys; sys.stdout.write(sys.executable)" };
        const answer = std.process.Child.run(.{ .allocator = survey.arena, .argv = &argv, .cwd = "/" }) catch return null;
        return if (std.fs.path.isAbsolute(answer.stdout)) try survey.arena.dupeZ(u8, answer.stdout) else null;
    }

    /// The python3 folders of `parent` for this interpreter's version, and what their extension modules link to.
    fn pythonLibrary(survey: *Survey, parent: []const u8, interpreter: []const u8) Error!void {
        const versioned = std.fs.path.basename(interpreter);
        const known = std.mem.indexOfScalar(u8, versioned, '.') != null;
        for (try survey.list(parent)) |name| {
            if (!std.mem.startsWith(u8, name, "python3") or (known and !std.mem.startsWith(u8, versioned, name))) continue;
            const folder = try survey.join(parent, name);
            if (!try survey.grant(&survey.profile.read, folder)) continue;
            const modules = try survey.join(folder, "lib-dynload");
            const inherited = if (try Elf.read(survey.arena, interpreter)) |elf| elf.search else &.{};
            for (try survey.list(modules)) |module| try survey.dependencies(try survey.join(modules, module), inherited);
        }
    }

    fn binary(survey: *Survey, grants: *std.ArrayList([]const u8), path: []const u8, inherited: []const []const u8) Error!void {
        if (try survey.grant(grants, path)) try survey.dependencies(path, inherited);
    }

    fn dependencies(survey: *Survey, path: []const u8, inherited: []const []const u8) Error!void {
        const elf = try Elf.read(survey.arena, path) orelse return;
        if (elf.interpreter) |loader| _ = try survey.grant(&survey.profile.execute, loader);
        const search = try std.mem.concat(survey.arena, []const u8, &.{ elf.search, inherited });
        for (elf.needed) |name| try survey.library(name, search);
    }

    /// Looks where the loader does: the binary's own search path, the cache, and the usual folders.
    fn library(survey: *Survey, name: []const u8, search: []const []const u8) Error!void {
        var candidates: std.ArrayList([]const u8) = .empty;
        for (search) |folder| try candidates.append(survey.arena, try survey.join(folder, name));
        const ending = try std.mem.concat(survey.arena, u8, &.{ "/", name, "\x00" });
        var from: usize = 0;
        while (std.mem.indexOfPos(u8, survey.cache, from, ending)) |at| : (from = at + 1) {
            const start = 1 + (std.mem.lastIndexOfScalar(u8, survey.cache[0..at], 0) orelse continue);
            try candidates.append(survey.arena, try survey.arena.dupe(u8, survey.cache[start .. at + ending.len - 1]));
        }
        // The cache may offer several, for different processors, and the loader chooses.
        var found = false;
        for (candidates.items, 0..) |path, i| {
            if (!try survey.offer(path, search)) continue;
            if (i < search.len) return;
            found = true;
        }
        if (!found) for (library_folders) |folder| if (try survey.offer(try survey.join(folder, name), search)) return;
    }

    fn offer(survey: *Survey, path: []const u8, search: []const []const u8) Error!bool {
        if (Object.contains(survey.profile.read.items, path)) return true;
        if (try Elf.read(survey.arena, path) == null) return false;
        try survey.binary(&survey.profile.read, path, search);
        return true;
    }

    /// Returns whether the path exists and is new.
    fn grant(survey: *Survey, grants: *std.ArrayList([]const u8), path: []const u8) Error!bool {
        if (Object.contains(grants.items, path)) return false;
        std.fs.cwd().access(path, .{}) catch return false;
        try grants.append(survey.arena, path);
        return true;
    }

    fn list(survey: *Survey, folder: []const u8) Error![]const []const u8 {
        var names: sys.Names = .{ .fd = sys.open(sys.cwd, try survey.arena.dupeZ(u8, folder), .{ .DIRECTORY = true }, .{}) catch return &.{} };
        defer sys.close(names.fd);
        var all: std.ArrayList([]const u8) = .empty;
        while (names.next() catch null) |name| try all.append(survey.arena, try survey.arena.dupe(u8, name));
        return all.items;
    }

    fn realPath(survey: *Survey, path: []const u8) Error!?[]const u8 {
        return std.fs.cwd().realpathAlloc(survey.arena, path) catch null;
    }

    fn join(survey: *Survey, folder: []const u8, name: []const u8) Error![]const u8 {
        return std.fs.path.join(survey.arena, &.{ folder, name });
    }
};

/// Gives the shell a /dev/shm of its own, since the machine's holds other programs' memory. Returns whether children
/// may use /dev/shm. Must come before the shell stops being dumpable.
pub fn isolateShm(workspace: []const u8) bool {
    var buffer: [sys.path_max]u8 = undefined;
    if (within("/dev/shm", std.fs.cwd().realpath(workspace, &buffer) catch return false)) return false;
    // Some systems let a process into a user namespace and then let it do nothing there, so a copy tries first.
    const pid = sys.fork() catch return false;
    if (pid == 0) linux.exit_group(if (mountShm()) 0 else |_| 1);
    if (sys.wait(pid) catch 1 == 0) if (mountShm()) return true else |_| {};

    // In a container, which allows no mounts, it is empty and as good as private.
    var names: sys.Names = .{ .fd = sys.open(sys.cwd, "/dev/shm", .{ .DIRECTORY = true }, .{}) catch return false };
    defer sys.close(names.fd);
    if (names.next() catch "" == null) return true;
    std.log.warn("/dev/shm is in use and no private one can be mounted, so commands go without it (Python's multiprocessing needs it)", .{});
    return false;
}

fn mountShm() !void {
    sys.do(.unshare, .{linux.CLONE.NEWNS}) catch {
        const ids = .{ linux.geteuid(), linux.getegid() };
        try sys.do(.unshare, .{linux.CLONE.NEWUSER | linux.CLONE.NEWNS});
        try std.fs.cwd().writeFile(.{ .sub_path = "/proc/self/setgroups", .data = "deny" });
        inline for (.{ "uid", "gid" }, ids) |kind, id| {
            var map: [32]u8 = undefined;
            try std.fs.cwd().writeFile(.{ .sub_path = "/proc/self/" ++ kind ++ "_map", .data = try std.fmt.bufPrint(&map, "{0d} {0d} 1", .{id}) });
        }
    };
    // Without this, the mount would appear on the machine too.
    try sys.do(.mount, .{ null, "/", null, linux.MS.REC | linux.MS.SLAVE, null });
    try sys.do(.mount, .{ "shm", "/dev/shm", "tmpfs", linux.MS.NOSUID | linux.MS.NODEV | linux.MS.NOEXEC, "size=64m" });
}
