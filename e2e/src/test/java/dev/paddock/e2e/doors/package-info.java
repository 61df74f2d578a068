/** The doors for agents and people: interactive runs, the HTTP API, the CLI and MCP. */
@NullMarked
package dev.paddock.e2e.doors;

import org.jspecify.annotations.NullMarked;
