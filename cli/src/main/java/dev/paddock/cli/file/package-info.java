/** Resource files: read as kubectl and the API server read them, and edited without disturbing the rest. */
@NullMarked
package dev.paddock.cli.file;

import org.jspecify.annotations.NullMarked;
