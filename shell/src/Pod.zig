//! What the pod's spec tells the shell, through its environment.
const Pod = @This();
const std = @import("std");
const envelope = @import("envelope.zig");
const Ed25519 = @import("capability.zig").Ed25519;
const Result = @import("Result.zig");

gateway: std.net.Address,
canary: std.net.Address,
gateway_name: []const u8,
ca: std.crypto.Certificate.Bundle,
capability_key: Ed25519.PublicKey,
runner_hash: []const u8,
shared_uid: bool,

pub const token_path = "/run/paddock/token";
pub const workspace_path = "/workspace";

pub fn read(result: *Result) Result.Error!Pod {
    const gateway = try address("PADDOCK_GATEWAY", result);
    var ca: std.crypto.Certificate.Bundle = .{};
    try ca.bytes.appendSlice(result.arena, try bytes("PADDOCK_GATEWAY_CA", result));
    ca.parseCert(result.arena, 0, std.time.timestamp()) catch {};
    if (ca.map.count() == 0) return invalid("PADDOCK_GATEWAY_CA", "a certificate that is still valid", result);
    const key = try bytes("PADDOCK_CAPABILITY_KEY", result);
    const capability_key = if (key.len == Ed25519.PublicKey.encoded_length) Ed25519.PublicKey.fromBytes(key[0..32].*) catch null else null;
    return .{
        .gateway = gateway,
        .canary = try address("PADDOCK_CANARY", result),
        .gateway_name = try variable("PADDOCK_GATEWAY_NAME", result),
        .ca = ca,
        .capability_key = capability_key orelse return invalid("PADDOCK_CAPABILITY_KEY", "an Ed25519 public key of 32 bytes", result),
        .runner_hash = try variable("PADDOCK_RUNNER_HASH", result),
        .shared_uid = std.mem.eql(u8, std.posix.getenv("PADDOCK_SHARED_UID") orelse "", "true"),
    };
}

fn variable(name: []const u8, result: *Result) Result.Error![]const u8 {
    const value = std.posix.getenv(name) orelse "";
    return if (value.len > 0) value else invalid(name, "set: --connect is for the pods that the operator makes", result);
}

fn address(name: []const u8, result: *Result) Result.Error!std.net.Address {
    return std.net.Address.parseIpAndPort(try variable(name, result)) catch invalid(name, "ADDRESS:PORT", result);
}

fn bytes(name: []const u8, result: *Result) Result.Error![]const u8 {
    return try envelope.decodeBase64(result.arena, try variable(name, result)) orelse invalid(name, "base64", result);
}

fn invalid(name: []const u8, wanted: []const u8, result: *Result) error{Refused} {
    return result.refuse(.invalid_request, "{s} must be {s}", .{ name, wanted });
}
