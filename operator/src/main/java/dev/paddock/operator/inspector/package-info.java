/**
 * The Inspector's pages, which only read. {@code paddock ui} fetches them as its user, and makes that user's decisions.
 * Each page is a record that a Qute template of the same name shows.
 */
@NullMarked
package dev.paddock.operator.inspector;

import org.jspecify.annotations.NullMarked;
