//! When to ask the gateway for a renewed manifest: once it is due, and then less and less often.
const Refresh = @This();
const std = @import("std");

due: ?u64 = null,
pause_ms: u64 = 1000,

const pause_max_ms = 5 * std.time.ms_per_min;

pub fn ask(refresh: *Refresh, now: u64) bool {
    if (now < refresh.due orelse return false) return false;
    refresh.due = now + refresh.pause_ms;
    refresh.pause_ms = @min(2 * refresh.pause_ms, pause_max_ms);
    return true;
}

test "the pause doubles from a second to five minutes" {
    var refresh: Refresh = .{ .due = 500 };
    var now: u64 = 500;
    for ([_]u64{ 1, 2, 4, 8, 16, 32, 64, 128, 256, 300, 300 }) |seconds| {
        try std.testing.expect(!refresh.ask(now - 1));
        try std.testing.expect(refresh.ask(now));
        now += seconds * 1000;
    }
}
