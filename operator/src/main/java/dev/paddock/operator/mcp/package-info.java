/** The MCP server: an interactive run behind tools that come from its manifest. It adds no check of its own. */
@NullMarked
package dev.paddock.operator.mcp;

import org.jspecify.annotations.NullMarked;
