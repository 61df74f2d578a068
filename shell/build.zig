const std = @import("std");

pub fn build(b: *std.Build) void {
    // The baseline CPU runs on any node. Nothing links libc, so the binary is static.
    const target = b.standardTargetOptions(.{ .default_target = .{ .os_tag = .linux, .cpu_model = .baseline } });
    const optimize = b.option(std.builtin.OptimizeMode, "optimize", "ReleaseSafe, as it ships, by default");

    const options = b.addOptions();
    options.addOption([]const u8, "version", b.option([]const u8, "version", "What --version prints") orelse "0.1.0");

    const shell = b.addExecutable(.{ .name = "paddock-shell", .root_module = b.createModule(.{
        .root_source_file = b.path("src/main.zig"),
        .target = target,
        .optimize = optimize orelse .ReleaseSafe,
        .strip = optimize != .Debug,
        .single_threaded = true,
    }) });
    shell.root_module.addOptions("build", options);
    b.installArtifact(shell);

    const tests = b.addTest(.{ .root_module = b.createModule(.{
        .root_source_file = b.path("src/main.zig"),
        .target = target,
        .optimize = optimize orelse .Debug,
    }) });
    tests.root_module.addAnonymousImport("node_profile", .{ .root_source_file = b.path("../policies/seccomp/paddock-runner.json") });
    b.step("test", "Run the unit and property tests and a short round of the fuzzer").dependOn(&b.addRunArtifact(tests).step);

    const fuzz = b.addRunArtifact(b.addExecutable(.{ .name = "fuzz", .root_module = b.createModule(.{
        .root_source_file = b.path("src/fuzz.zig"),
        .target = target,
        .optimize = optimize orelse .ReleaseSafe,
    }) }));
    fuzz.addArgs(b.args orelse &.{});
    b.step("fuzz", "Fuzz the parsers: zig build fuzz -- SECONDS [SEED]").dependOn(&fuzz.step);
}
