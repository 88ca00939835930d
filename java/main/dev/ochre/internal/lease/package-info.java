/** Releases each object once, when it is closed or collected, and reclaims memory when that runs short. */
@NullMarked
package dev.ochre.internal.lease;

import org.jspecify.annotations.NullMarked;
