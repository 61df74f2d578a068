//! The loopback port of a command with network, or of a browser. Each connection to it becomes a stream of the
//! channel, unread: what may pass is the gateway's decision. Credit bounds the memory that a stream takes.
const Relay = @This();
const std = @import("std");
const linux = std.os.linux;
const sys = @import("sys.zig");
const frame = @import("frame.zig");
const Link = @import("Link.zig");

listener: ?sys.Fd = null,
streams: [streams_max]?Stream = @splat(null),
/// For a browser: the stream of its DevTools pipe, by which the gateway tells whose a connection is.
owner: ?u32 = null,

/// All relays number their streams from one count.
var last_id: u32 = 0;

/// Further connections wait in the backlog.
const streams_max = 64;
const window = 256 * 1024;
const gpa = std.heap.page_allocator;

pub const PollFds = [1 + streams_max]linux.pollfd;

const Stream = struct {
    id: u32,
    socket: sys.Fd,
    /// What the gateway will still take.
    credit: u64 = window,
    /// From the gateway, and not yet taken by the child.
    queued: std.ArrayList(u8) = .empty,
    child_ended: bool = false,
    gateway: enum { open, ended, end_passed_on } = .open,
};

/// Returns the port.
pub fn open(relay: *Relay) sys.Error!u16 {
    const listener = try sys.handle(.socket, .{ linux.AF.INET, linux.SOCK.STREAM | linux.SOCK.CLOEXEC | linux.SOCK.NONBLOCK, 0 });
    errdefer sys.close(listener);
    var address: std.net.Address = .initIp4(.{ 127, 0, 0, 1 }, 0);
    var length = address.getOsSockLen();
    try sys.do(.bind, .{ listener, &address.any, length });
    try sys.do(.listen, .{ listener, 128 });
    try sys.do(.getsockname, .{ listener, &address.any, &length });
    // Accepted sockets inherit this.
    try sys.do(.setsockopt, .{ listener, linux.IPPROTO.TCP, linux.TCP.NODELAY, &@as(i32, 1), 4 });
    relay.listener = listener;
    return address.getPort();
}

/// Relays a browser's DevTools pipe as well. Returns its stream.
pub fn adopt(relay: *Relay, socket: sys.Fd) u32 {
    last_id += 1;
    relay.streams[0] = .{ .id = last_id, .socket = socket };
    relay.owner = last_id;
    return last_id;
}

pub fn has(relay: *Relay, id: u32) bool {
    return relay.find(id) != null;
}

fn find(relay: *Relay, id: u32) ?*?Stream {
    for (&relay.streams) |*slot| if (slot.* != null and slot.*.?.id == id) return slot;
    return null;
}

pub fn closePort(relay: *Relay) void {
    sys.close(relay.listener orelse return);
    relay.listener = null;
}

/// Tells the gateway of each, if there is a link to tell it on.
pub fn resetAll(relay: *Relay, link: ?*Link) error{WriteFailed}!void {
    errdefer relay.resetAll(null) catch unreachable;
    for (&relay.streams) |*slot| if (slot.* != null) try reset(slot, link);
}

pub fn pollFds(relay: *const Relay, accepting: bool) PollFds {
    var fds: PollFds = @splat(sys.readable(null));
    for (relay.streams, fds[1..]) |slot, *fd| {
        const stream = slot orelse {
            if (accepting) fds[0] = sys.readable(relay.listener);
            continue;
        };
        const reads: i16 = if (!stream.child_ended and stream.credit > 0) linux.POLL.IN else 0;
        const writes: i16 = if (stream.queued.items.len > 0) linux.POLL.OUT else 0;
        if (reads | writes != 0) fd.* = .{ .fd = stream.socket, .events = reads | writes, .revents = 0 };
    }
    return fds;
}

/// Serves what `pollFds` found ready.
pub fn serve(relay: *Relay, fds: *const PollFds, link: *Link) error{WriteFailed}!void {
    for (&relay.streams, fds[1..]) |*slot, fd| {
        if (fd.revents == 0) continue;
        if (fd.events & linux.POLL.IN != 0) try fromChild(slot, link);
        if (slot.* != null) try toChild(slot, link);
    }
    if (fds[0].revents == 0) return;
    for (&relay.streams) |*slot| {
        if (slot.* != null) continue;
        const socket = sys.handle(.accept4, .{ relay.listener.?, null, null, linux.SOCK.CLOEXEC | linux.SOCK.NONBLOCK }) catch return;
        last_id += 1;
        slot.* = .{ .id = last_id, .socket = socket };
        try link.send(.open, last_id, if (relay.owner) |owner| &bigEndian(owner) else "");
    }
}

/// Takes a data, credit, end or reset frame.
pub fn receive(relay: *Relay, received: frame.Frame, link: *Link) error{ BadFrame, WriteFailed, OutOfMemory }!void {
    if (received.kind == .open) return error.BadFrame;
    const slot = relay.find(received.stream) orelse return;
    const stream = &slot.*.?;
    switch (received.kind) {
        .data => {
            if (stream.gateway != .open or stream.queued.items.len + received.payload.len > window) return error.BadFrame;
            try stream.queued.appendSlice(gpa, received.payload);
        },
        .credit => stream.credit +|= std.mem.readInt(u32, received.payload[0..4], .big),
        .end => if (stream.gateway == .open) {
            stream.gateway = .ended;
        },
        else => return reset(slot, null),
    }
    try toChild(slot, link);
}

fn fromChild(slot: *?Stream, link: *Link) error{WriteFailed}!void {
    const stream = &slot.*.?;
    var buffer: [frame.data_max]u8 = undefined;
    const bytes = sys.read(stream.socket, buffer[0..@min(buffer.len, stream.credit)]) catch return if (sys.errno != .AGAIN) reset(slot, link);
    stream.credit -= bytes.len;
    stream.child_ended = bytes.len == 0;
    try link.send(if (stream.child_ended) .end else .data, stream.id, bytes);
}

fn toChild(slot: *?Stream, link: *Link) error{WriteFailed}!void {
    const stream = &slot.*.?;
    const queued = stream.queued.items;
    if (queued.len > 0) {
        const written = sys.call(.sendto, .{ stream.socket, queued, queued.len, linux.MSG.NOSIGNAL }) catch return if (sys.errno != .AGAIN) reset(slot, link);
        stream.queued.replaceRangeAssumeCapacity(0, written, "");
        try link.send(.credit, stream.id, &bigEndian(@intCast(written)));
    }
    if (stream.gateway == .ended and stream.queued.items.len == 0) {
        _ = linux.shutdown(stream.socket, linux.SHUT.WR);
        stream.gateway = .end_passed_on;
    }
    if (stream.gateway == .end_passed_on and stream.child_ended) release(slot);
}

/// The child sees a reset connection, so it can't take half an answer for a whole one.
fn reset(slot: *?Stream, link: ?*Link) error{WriteFailed}!void {
    const stream = slot.*.?;
    if (stream.gateway != .end_passed_on) sys.do(.setsockopt, .{ stream.socket, linux.SOL.SOCKET, linux.SO.LINGER, &[2]i32{ 1, 0 }, 8 }) catch {};
    release(slot);
    if (link) |open_link| try open_link.send(.reset, stream.id, "");
}

fn bigEndian(number: u32) [4]u8 {
    return std.mem.toBytes(std.mem.nativeToBig(u32, number));
}

fn release(slot: *?Stream) void {
    sys.close(slot.*.?.socket);
    slot.*.?.queued.deinit(gpa);
    slot.* = null;
}
