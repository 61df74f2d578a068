//! The frames of the runner channel, as docs/channel.md has them.
const std = @import("std");

pub const Kind = enum(u8) { message = 1, operation, content, open, data, credit, end, reset };

pub const signature_size = 64;
pub const data_max = 32 * 1024;

pub const Header = struct {
    kind: Kind,
    stream: u32 = 0,
    length: u32,

    pub const size = 9;

    pub fn encode(header: Header) [size]u8 {
        var bytes: [size]u8 = undefined;
        std.mem.writeInt(u32, bytes[0..4], header.length, .big);
        bytes[4] = @intFromEnum(header.kind);
        std.mem.writeInt(u32, bytes[5..9], header.stream, .big);
        return bytes;
    }

    /// Checks the length before anyone makes room for the payload.
    pub fn decode(bytes: [size]u8) error{BadFrame}!Header {
        const header: Header = .{
            .length = std.mem.readInt(u32, bytes[0..4], .big),
            .kind = std.enums.fromInt(Kind, bytes[4]) orelse return error.BadFrame,
            .stream = std.mem.readInt(u32, bytes[5..9], .big),
        };
        const least: u32, const most: u32 = switch (header.kind) {
            .message => .{ 2, 8 << 20 },
            .operation => .{ signature_size, 8 << 20 },
            .content => .{ 0, 64 * 1024 },
            .data => .{ 0, data_max },
            .credit => .{ 4, 4 },
            .open => .{ 0, 4 },
            .end, .reset => .{ 0, 0 },
        };
        const streamless = header.kind == .message or header.kind == .content;
        if (header.length < least or header.length > most or streamless != (header.stream == 0)) return error.BadFrame;
        return header;
    }
};

pub const Frame = struct { kind: Kind, stream: u32, payload: []const u8 };

pub fn read(reader: *std.Io.Reader, arena: std.mem.Allocator) !Frame {
    var bytes: [Header.size]u8 = undefined;
    try reader.readSliceAll(&bytes);
    const header: Header = try .decode(bytes);
    return .{ .kind = header.kind, .stream = header.stream, .payload = try reader.readAlloc(arena, header.length) };
}
