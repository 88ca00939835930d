/** Checked calls, typed queries and reference counts on the handles of {@code org.jocl}. */
@NullMarked
package dev.ochre.internal.handle;

import org.jspecify.annotations.NullMarked;
