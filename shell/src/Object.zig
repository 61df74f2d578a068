//! A JSON object read strictly: a duplicate key, deep nesting or a wrong type is a refusal that names the cause.
//! A field that is null counts as absent.
const Object = @This();
const std = @import("std");
const Result = @import("Result.zig");
const Value = std.json.Value;
const Error = Result.Error;

map: std.json.ObjectMap,
/// What stands before a field's name in messages, such as "args.".
prefix: []const u8 = "",
result: *Result,

pub const depth_max = 64;
/// A value costs some fifty bytes of memory for as little as two of text.
pub const values_max = 100_000;
/// Every JSON reader agrees on whole numbers up to here.
pub const number_max = 1 << 53;

pub fn parse(bytes: []const u8, result: *Result) Error!Object {
    var root: Value = .null;
    return parseInto(&root, bytes, result);
}

/// As `parse`. After a refusal, `root` holds what came before the fault.
pub fn parseInto(root: *Value, bytes: []const u8, result: *Result) Error!Object {
    const bom = "\xef\xbb\xbf";
    const body = if (std.mem.startsWith(u8, bytes, bom)) bytes[bom.len..] else bytes;
    var parser: Parser = .{ .scanner = .initCompleteInput(result.arena, body), .result = result };
    try parser.value(root, try parser.next(), 1);
    _ = try parser.next();
    if (root.* != .object) return result.refuse(.invalid_request, "the JSON must be an object", .{});
    return .{ .map = root.object, .result = result };
}

const Parser = struct {
    scanner: std.json.Scanner,
    result: *Result,
    values: usize = 0,

    fn next(parser: *Parser) Error!std.json.Token {
        const scanner = &parser.scanner;
        return scanner.nextAllocMax(parser.result.arena, .alloc_always, scanner.input.len) catch |err| switch (err) {
            error.OutOfMemory => error.OutOfMemory,
            else => parser.result.refuse(.invalid_request, "this is not valid JSON: it goes wrong at byte {d}", .{scanner.cursor + 1}),
        };
    }

    fn value(parser: *Parser, out: *Value, token: std.json.Token, depth: usize) Error!void {
        const result = parser.result;
        out.* = .null;
        parser.values += 1;
        if (parser.values > values_max) return result.refuse(.too_large, "the JSON has more than {d} values", .{values_max});
        if (depth > depth_max and (token == .array_begin or token == .object_begin)) {
            return result.refuse(.invalid_request, "the JSON is nested too deep: the limit is {d} levels", .{depth_max});
        }
        switch (token) {
            .true, .false => out.* = .{ .bool = token == .true },
            .allocated_string => |bytes| out.* = .{ .string = bytes },
            .allocated_number => |digits| out.* = .{ .number_string = digits },
            .array_begin => {
                out.* = .{ .array = .init(result.arena) };
                while (true) {
                    const item = try parser.next();
                    if (item == .array_end) break;
                    try parser.value(try out.array.addOne(), item, depth + 1);
                }
            },
            .object_begin => {
                out.* = .{ .object = .init(result.arena) };
                while (true) {
                    const key = try parser.next();
                    if (key == .object_end) break;
                    const entry = try out.object.getOrPutValue(key.allocated_string, .{ .integer = 0 });
                    if (entry.found_existing) return result.refuse(.invalid_request, "duplicate key \"{s}\"", .{key.allocated_string});
                    try parser.value(entry.value_ptr, try parser.next(), depth + 1);
                }
            },
            else => {},
        }
    }
};

pub fn get(object: Object, name: []const u8) ?Value {
    const value = object.map.get(name) orelse return null;
    return if (value == .null) null else value;
}

pub fn invalid(object: Object, name: []const u8, comptime complaint: []const u8, args: anytype) error{Refused} {
    return object.result.refuse(.invalid_request, "{s}{s} " ++ complaint, .{ object.prefix, name } ++ args);
}

pub fn missing(object: Object, name: []const u8) error{Refused} {
    return object.invalid(name, "is required", .{});
}

/// Refuses any field but these.
pub fn only(object: Object, names: []const []const u8) Error!void {
    for (object.map.keys()) |key| {
        if (contains(names, key)) continue;
        const known = try std.mem.join(object.result.arena, ", ", names);
        return object.result.refuse(.invalid_request, "unknown field \"{s}{s}\"; the fields are {s}", .{ object.prefix, key, known });
    }
}

/// A string that may hold any character.
pub fn data(object: Object, name: []const u8) Error!?[]const u8 {
    const value = object.get(name) orelse return null;
    return if (value == .string) value.string else object.invalid(name, "must be a string; quote it", .{});
}

/// A string that the kernel can take whole.
pub fn string(object: Object, name: []const u8) Error!?[]const u8 {
    const bytes = try object.data(name) orelse return null;
    return if (hasNul(bytes)) object.invalid(name, "holds a NUL character", .{}) else bytes;
}

pub fn required(object: Object, name: []const u8) Error![]const u8 {
    return try object.string(name) orelse object.missing(name);
}

/// A list that is left out is empty.
pub fn strings(object: Object, name: []const u8) Error![]const []const u8 {
    const value = object.get(name) orelse return &.{};
    if (value != .array) return object.invalid(name, "must be an array of strings", .{});
    const list = try object.result.arena.alloc([]const u8, value.array.items.len);
    for (value.array.items, list, 0..) |item, *slot, i| {
        if (item != .string) return object.invalid(name, "must hold strings, but item {d} is not one; quote it", .{i});
        if (hasNul(item.string)) return object.invalid(name, "holds a NUL character in item {d}", .{i});
        slot.* = item.string;
    }
    return list;
}

pub fn count(object: Object, name: []const u8) Error!?u64 {
    const value = object.get(name) orelse return null;
    if (value != .number_string) return object.invalid(name, "must be a number", .{});
    const digits = value.number_string;
    if (digits[0] == '-') return object.invalid(name, "must not be negative", .{});
    const number = std.fmt.parseInt(u64, digits, 10) catch number_max + 1;
    return if (number <= number_max) number else object.invalid(name, "must be a whole number, in digits, up to 2^53", .{});
}

pub fn flag(object: Object, name: []const u8) Error!bool {
    const value = object.get(name) orelse return false;
    return if (value == .bool) value.bool else object.invalid(name, "must be true or false", .{});
}

/// An object that is left out is empty.
pub fn child(object: Object, name: []const u8) Error!Object {
    const arena = object.result.arena;
    const value = object.get(name) orelse Value{ .object = .init(arena) };
    if (value != .object) return object.invalid(name, "must be an object", .{});
    const prefix = try std.mem.concat(arena, u8, &.{ object.prefix, name, "." });
    return .{ .map = value.object, .prefix = prefix, .result = object.result };
}

pub fn contains(list: []const []const u8, wanted: []const u8) bool {
    for (list) |item| if (std.mem.eql(u8, item, wanted)) return true;
    return false;
}

fn hasNul(bytes: []const u8) bool {
    return std.mem.indexOfScalar(u8, bytes, 0) != null;
}
