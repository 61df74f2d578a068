const std = @import("std");

pub fn build(b: *std.Build) void {
    // The baseline CPU runs on any node. Nothing links libc, so the binary is static.
    const target = b.standardTargetOptions(.{ .default_target = .{ .os_tag = .linux, .cpu_model = .baseline } });
    const optimize = b.option(std.builtin.OptimizeMode, "optimize", "ReleaseSafe, as it ships, by default");

    const options = b.addOptions();
    options.addOption([]const u8, "version", version(b));

    // That file says why.
    const sha256 = b.addObject(.{ .name = "sha256", .root_module = b.createModule(.{
        .root_source_file = b.path("src/Hasher.zig"),
        .target = withShaInstructions(b, target),
        .optimize = .ReleaseFast,
        .strip = true,
    }) });

    const shell = b.addExecutable(.{ .name = "paddock-shell", .root_module = b.createModule(.{
        .root_source_file = b.path("src/main.zig"),
        .target = target,
        .optimize = optimize orelse .ReleaseSafe,
        .strip = optimize != .Debug,
        .single_threaded = true,
    }) });
    shell.root_module.addOptions("build", options);
    shell.root_module.addObject(sha256);
    b.installArtifact(shell);

    const tests = b.addTest(.{ .root_module = b.createModule(.{
        .root_source_file = b.path("src/main.zig"),
        .target = target,
        .optimize = optimize orelse .Debug,
    }) });
    tests.root_module.addObject(sha256);
    tests.root_module.addAnonymousImport("node_profile", .{ .root_source_file = b.path("../policies/seccomp/paddock-runner.json") });
    b.step("test", "Run the unit and property tests and a short round of the fuzzer").dependOn(&b.addRunArtifact(tests).step);

    const fuzzer = b.addExecutable(.{ .name = "fuzz", .root_module = b.createModule(.{
        .root_source_file = b.path("src/fuzz.zig"),
        .target = target,
        .optimize = optimize orelse .ReleaseSafe,
    }) });
    fuzzer.root_module.addObject(sha256);
    const fuzz = b.addRunArtifact(fuzzer);
    fuzz.addArgs(b.args orelse &.{});
    b.step("fuzz", "Fuzz the parsers: zig build fuzz -- SECONDS [SEED]").dependOn(&fuzz.step);
}

fn withShaInstructions(b: *std.Build, target: std.Build.ResolvedTarget) std.Build.ResolvedTarget {
    var query = target.query;
    switch (target.result.cpu.arch) {
        .x86_64 => query.cpu_features_add = std.Target.x86.featureSet(&.{ .sha, .avx2 }),
        .aarch64 => query.cpu_features_add = std.Target.aarch64.featureSet(&.{.sha2}),
        else => {},
    }
    return b.resolveTargetQuery(query);
}

/// Paddock's one version number, from the root pom.xml.
fn version(b: *std.Build) []const u8 {
    const pom = b.build_root.handle.readFileAlloc(b.allocator, "../pom.xml", 1 << 20) catch @panic("../pom.xml can't be read");
    var parts = std.mem.splitSequence(u8, pom, "<revision>");
    _ = parts.first();
    return std.mem.sliceTo(parts.next() orelse @panic("../pom.xml has no <revision>"), '<');
}
