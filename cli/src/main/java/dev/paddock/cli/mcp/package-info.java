/** The bridge from an MCP client's standard input and output to the operator's server. */
@NullMarked
package dev.paddock.cli.mcp;

import org.jspecify.annotations.NullMarked;
