/** A buffer pool's idle memory, and the markers that tell when it can be reused. */
@NullMarked
package dev.ochre.internal.pool;

import org.jspecify.annotations.NullMarked;
