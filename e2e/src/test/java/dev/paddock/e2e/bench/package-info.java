/** Benchmarks, each beside a baseline measured in the same run. {@code ./dev bench} runs the classes named *Bench. */
@NullMarked
package dev.paddock.e2e.bench;

import org.jspecify.annotations.NullMarked;
