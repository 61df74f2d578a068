//! One TLS connection to the gateway, carrying frames. Calls block, within timeouts: no command's deadline depends on
//! the shell being awake.
const Link = @This();
const std = @import("std");
const linux = std.os.linux;
const tls = std.crypto.tls;
const sys = @import("sys.zig");
const frame = @import("frame.zig");
const Message = @import("message.zig").Message;
const Result = @import("Result.zig");

socket: sys.Fd,
input: std.fs.File.Reader,
output: std.fs.File.Writer,
client: tls.Client,

const record = tls.Client.min_buffer_len;
const silence_max_s = 30;

/// There is one link at a time. std's client drops what doesn't fit in one record, so `plain_out` is no larger.
var buffers: struct { cipher_in: [4 * record]u8, cipher_out: [4 * record]u8, plain_in: [2 * record]u8, plain_out: [16 * 1024]u8 } = undefined;

/// Starts to connect, without waiting.
pub fn dial(address: std.net.Address) sys.Error!sys.Fd {
    const socket = try sys.handle(.socket, .{ address.any.family, linux.SOCK.STREAM | linux.SOCK.CLOEXEC | linux.SOCK.NONBLOCK, 0 });
    errdefer sys.close(socket);
    sys.do(.connect, .{ socket, &address.any, address.getOsSockLen() }) catch |err| if (sys.errno != .INPROGRESS) return err;
    return socket;
}

/// Whether a dialled socket has connected by `deadline`, even if the peer has hung up since.
pub fn connected(socket: sys.Fd, deadline: u64) bool {
    var fds = [_]linux.pollfd{sys.writable(socket)};
    sys.poll(&fds, deadline) catch return false;
    if (fds[0].revents == 0) return false;
    var cause: u32 = 0;
    var length: linux.socklen_t = @sizeOf(u32);
    sys.do(.getsockopt, .{ socket, linux.SOL.SOCKET, linux.SO.ERROR, &cause, &length }) catch return false;
    return cause == 0 or cause == @intFromEnum(linux.E.CONNRESET) or cause == @intFromEnum(linux.E.PIPE);
}

/// Initialises in place, since the client points at its neighbours. The caller keeps the socket to close.
pub fn handshake(link: *Link, socket: sys.Fd, name: []const u8, ca: std.crypto.Certificate.Bundle) !void {
    try sys.do(.fcntl, .{ socket, linux.F.SETFL, 0 });
    try option(socket, linux.IPPROTO.TCP, linux.TCP.NODELAY, @as(i32, 1));
    try option(socket, linux.SOL.SOCKET, linux.SO.KEEPALIVE, @as(i32, 1));
    try option(socket, linux.IPPROTO.TCP, linux.TCP.KEEPIDLE, @as(i32, 15));
    try option(socket, linux.IPPROTO.TCP, linux.TCP.KEEPINTVL, @as(i32, 5));
    try option(socket, linux.IPPROTO.TCP, linux.TCP.USER_TIMEOUT, @as(i32, silence_max_s * 1000));
    try option(socket, linux.SOL.SOCKET, linux.SO.RCVTIMEO, linux.timeval{ .sec = silence_max_s, .usec = 0 });
    const file: std.fs.File = .{ .handle = socket };
    link.socket = socket;
    link.input = file.readerStreaming(&buffers.cipher_in);
    link.output = file.writerStreaming(&buffers.cipher_out);
    link.client = try .init(&link.input.interface, &link.output.interface, .{
        .host = .{ .explicit = name },
        .ca = .{ .bundle = ca },
        .read_buffer = &buffers.plain_in,
        .write_buffer = &buffers.plain_out,
    });
    if (link.client.tls_version != .tls_1_3) return error.TlsVersionTooOld;
}

fn option(socket: sys.Fd, level: u32, name: u32, value: anytype) sys.Error!void {
    try sys.do(.setsockopt, .{ socket, level, name, &value, @sizeOf(@TypeOf(value)) });
}

/// Whether bytes have been read that polling the socket would not show.
pub fn pending(link: *Link) bool {
    const cipher = link.input.interface.buffered();
    if (link.client.reader.bufferedLen() > 0 or link.client.eof()) return true;
    return cipher.len >= tls.record_header_len and cipher.len >= tls.record_header_len + @as(usize, std.mem.readInt(u16, cipher[3..5], .big));
}

/// For when the socket is readable or `pending`. Null if that was only part of a record, or one of TLS's own.
pub fn receiveReady(link: *Link, arena: std.mem.Allocator) !?frame.Frame {
    const reader = &link.client.reader;
    if (reader.bufferedLen() == 0) try reader.fillMore();
    return if (reader.bufferedLen() == 0) null else try link.receive(arena);
}

pub fn receive(link: *Link, arena: std.mem.Allocator) !frame.Frame {
    return frame.read(&link.client.reader, arena);
}

/// Nothing need leave before `flush`.
pub fn send(link: *Link, kind: frame.Kind, stream: u32, payload: []const u8) error{WriteFailed}!void {
    try link.client.writer.writeAll(&frame.Header.encode(.{ .kind = kind, .stream = stream, .length = @intCast(payload.len) }));
    try link.client.writer.writeAll(payload);
}

/// Fields that are null are left out.
pub fn sendMessage(link: *Link, message: anytype) error{WriteFailed}!void {
    const options: std.json.Stringify.Options = .{ .emit_null_optional_fields = false };
    var counter: std.Io.Writer.Discarding = .init(&.{});
    try std.json.Stringify.value(message, options, &counter.writer);
    try link.client.writer.writeAll(&frame.Header.encode(.{ .kind = .message, .length = @intCast(counter.fullCount()) }));
    try std.json.Stringify.value(message, options, &link.client.writer);
}

/// Sends a message, and waits for the one that answers it.
pub fn ask(link: *Link, message: anytype, scratch: *Result) !Message {
    try link.sendMessage(message);
    try link.flush();
    const received = try link.receive(scratch.arena);
    return if (received.kind == .message) Message.open(received.payload, scratch) else error.UnexpectedFrame;
}

pub fn flush(link: *Link) error{WriteFailed}!void {
    try link.client.writer.flush();
    try link.output.interface.flush();
}
