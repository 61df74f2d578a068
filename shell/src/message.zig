//! The messages that the gateway sends, as docs/channel.md has them.
const std = @import("std");
const Object = @import("Object.zig");
const Result = @import("Result.zig");

pub const protocol = 1;

pub const Type = enum { manifest, registered, probe, rejected, resumed, claim, input, start, deliver, abort, shutdown };

pub const Message = struct {
    type: Type,
    fields: Object,

    pub fn parse(payload: []const u8, result: *Result) Result.Error!Message {
        const fields: Object = try .parse(payload, result);
        const kind = std.meta.stringToEnum(Type, try fields.required("type")) orelse return fields.invalid("type", "is not one of this protocol's", .{});
        return .{ .type = kind, .fields = fields };
    }

    /// As `parse`, but acts on those that end the shell. As PID 1, it takes every other process with it.
    pub fn open(payload: []const u8, result: *Result) Result.Error!Message {
        const message = try parse(payload, result);
        const fields = message.fields;
        if (message.type == .shutdown) std.process.exit(0);
        if (message.type == .rejected) std.process.fatal("rejected: {s}: {s}", .{ try fields.required("reason"), try fields.string("message") orelse "" });
        return message;
    }
};

/// Why the shell can't serve a manifest or a claim.
pub const Refusal = struct {
    reason: []const u8,
    message: []const u8,

    pub fn of(result: *Result, err: Result.Error) Refusal {
        result.settle(err);
        return .{ .reason = result.report.reason.?, .message = result.report.message.? };
    }
};
