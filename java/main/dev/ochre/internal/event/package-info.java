/** Follows commands to their ends: delivers reads in order, wakes waiters, and completes futures. */
@NullMarked
package dev.ochre.internal.event;

import org.jspecify.annotations.NullMarked;
