/** The timeline and the summary that {@code -Dochre.trace} writes. */
@NullMarked
package dev.ochre.internal.trace;

import org.jspecify.annotations.NullMarked;
