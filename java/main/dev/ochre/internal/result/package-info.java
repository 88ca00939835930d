/** Reads what native methods return: tokens, statuses, and each thread's last failure. */
@NullMarked
package dev.ochre.internal.result;

import org.jspecify.annotations.NullMarked;
