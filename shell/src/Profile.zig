//! The programs that a child may start, and the files that they need: an image's baked profile, cut down to a manifest.
const Profile = @This();
const std = @import("std");
const Object = @import("Object.zig");
const Result = @import("Result.zig");

programs: std.StringArrayHashMapUnmanaged([:0]const u8) = .empty,
/// Files, or folders with all that lies beneath them. Every one must exist.
execute: std.ArrayList([]const u8) = .empty,
read: std.ArrayList([]const u8) = .empty,
/// A child's PATH.
search_path: []const u8 = bin,
/// Whether /dev/shm is the run's alone, so that a child may use it.
own_shm: bool = true,
/// Whether the folders of /proc may be listed, which Chromium can't do without.
lists_processes: bool = false,

pub const bin = "/runtime/bin";
pub const home = "/runtime/home";
pub const baked_path = "/runtime/profile.json";

pub fn select(baked: Object, wanted_operations: []const []const u8, wanted_executables: []const []const u8) Result.Error!Profile {
    const result = baked.result;
    const arena = result.arena;
    const operations = try baked.strings("operations");
    for (wanted_operations) |name| {
        if (!Object.contains(operations, name)) return exceeds(result, "operation", name);
    }
    var profile: Profile = .{};
    const executables = try baked.child("executables");
    for (wanted_executables) |name| {
        if (executables.get(name) == null) return exceeds(result, "executable", name);
        const executable = try executables.child(name);
        const path = try executable.required("path");
        try profile.programs.put(arena, name, try arena.dupeZ(u8, path));
        try profile.execute.append(arena, path);
        try profile.execute.appendSlice(arena, try executable.strings("execute"));
        try profile.read.appendSlice(arena, try executable.strings("read"));
    }
    return profile;
}

fn exceeds(result: *Result, kind: []const u8, name: []const u8) error{Refused} {
    return result.refuse(.manifest_exceeds_runner, "the manifest needs the {s} {s}, which the image's profile lacks; " ++
        "take it off the manifest, or build an image that has it", .{ kind, name });
}
