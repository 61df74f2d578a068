//! Everything that has streams on the channel: the running command, and the browsers.
const Streams = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const envelope = @import("envelope.zig");
const frame = @import("frame.zig");
const Browser = @import("Browser.zig");
const Link = @import("Link.zig");
const Profile = @import("Profile.zig");
const Relay = @import("Relay.zig");
const Result = @import("Result.zig");
const Run = @import("Run.zig");

command: Relay = .{},
browsers: [Browser.count_max]?Browser = @splat(null),

const Watched = extern struct { relay: Relay.PollFds, ended: linux.pollfd };
pub const PollFds = extern struct { command: Relay.PollFds, browsers: [Browser.count_max]Watched };

/// The command's connections wait in the backlog unless it is `accepting`.
pub fn pollFds(streams: *const Streams, accepting: bool) PollFds {
    const nothing: Watched = .{ .relay = @splat(sys.readable(null)), .ended = sys.readable(null) };
    var fds: PollFds = .{ .command = streams.command.pollFds(accepting), .browsers = @splat(nothing) };
    for (&streams.browsers, &fds.browsers) |*slot, *watched| {
        if (slot.*) |*browser| watched.* = .{ .relay = browser.relay.pollFds(true), .ended = sys.readable(browser.job.control) };
    }
    return fds;
}

/// Serves what `pollFds` found ready.
pub fn serve(streams: *Streams, fds: *const PollFds, link: *Link) error{WriteFailed}!void {
    try streams.command.serve(&fds.command, link);
    for (&streams.browsers, &fds.browsers) |*slot, *watched| {
        const browser = &(slot.* orelse continue);
        try browser.relay.serve(&watched.relay, link);
        if (watched.ended.revents != 0 or !browser.relay.has(browser.pipe)) try endBrowser(slot, .by_itself, link);
    }
}

/// Takes a frame of some stream.
pub fn receive(streams: *Streams, received: frame.Frame, link: *Link) !void {
    try streams.command.receive(received, link);
    for (&streams.browsers) |*slot| {
        const browser = &(slot.* orelse continue);
        try browser.relay.receive(received, link);
        if (!browser.relay.has(browser.pipe)) try endBrowser(slot, if (received.kind == .reset) .as_asked else .by_itself, link);
    }
}

pub fn startBrowser(streams: *Streams, run: *Run, profile: Profile, launch: envelope.Launch, result: *Result) Result.Error!void {
    var free: ?*?Browser = null;
    for (&streams.browsers) |*slot| {
        const browser = &(slot.* orelse {
            free = slot;
            continue;
        });
        if (std.mem.eql(u8, browser.session, launch.session)) return result.refuse(.invalid_request, "the session {s} has a browser already", .{launch.session});
    }
    const slot = free orelse return result.refuse(.too_large, "a run may have {d} browser sessions at once; close one first", .{Browser.count_max});
    slot.* = try .start(run, profile, launch, result);
    result.report.stream = slot.*.?.pipe;
}

/// The link is gone, and with it whatever was on its way in any stream.
pub fn drop(streams: *Streams) void {
    streams.command.resetAll(null) catch unreachable;
    for (&streams.browsers) |*slot| if (slot.* != null) endBrowser(slot, .as_asked, null) catch unreachable;
}

fn endBrowser(slot: *?Browser, how: Browser.Ending, link: ?*Link) error{WriteFailed}!void {
    defer slot.* = null;
    return slot.*.?.end(how, link);
}
