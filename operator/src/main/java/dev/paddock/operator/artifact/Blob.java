package dev.paddock.operator.artifact;

import dev.paddock.core.Digest;

/** Stored bytes. */
public record Blob(Digest hash, long size) {}
