//! An operation's capability: the operator's signature for one run, one sequence number and one envelope.
const std = @import("std");
const frame = @import("frame.zig");
const Hasher = @import("Hasher.zig");
const Result = @import("Result.zig");
pub const Ed25519 = std.crypto.sign.Ed25519;

/// Returns the envelope of an operation frame that may be performed. `accepted` is the highest number so far.
pub fn verify(key: Ed25519.PublicKey, run_id: []const u8, accepted: u32, operation: frame.Frame, result: *Result) Result.Error![]const u8 {
    const signature: Ed25519.Signature = .fromBytes(operation.payload[0..frame.signature_size].*);
    const envelope = operation.payload[frame.signature_size..];
    signature.verify(try signedBytes(result.arena, run_id, operation.stream, envelope), key) catch
        return result.refuse(.capability_invalid, "the capability was not signed for this run, this number and these bytes", .{});
    if (operation.stream <= accepted) {
        return result.refuse(.capability_invalid, "the capability's number is {d}, and {d} has been used", .{ operation.stream, accepted });
    }
    return envelope;
}

pub fn signedBytes(arena: std.mem.Allocator, run_id: []const u8, sequence: u32, envelope: []const u8) error{OutOfMemory}![]const u8 {
    var hasher: Hasher = .{};
    hasher.update(envelope);
    const hash = hasher.state.finalResult();
    return std.mem.concat(arena, u8, &.{ "paddock-capability-v1\x00", run_id, "\x00", &std.mem.toBytes(std.mem.nativeToBig(u32, sequence)), &hash });
}
