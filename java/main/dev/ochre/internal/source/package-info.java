/** Finds a source and its includes, and joins them into one text. */
@NullMarked
package dev.ochre.internal.source;

import org.jspecify.annotations.NullMarked;
