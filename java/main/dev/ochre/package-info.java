/**
 * The object API: OpenCL in a few lines. Start at {@link dev.ochre.Context}.
 *
 * <p>A failure of OpenCL is always thrown, as the {@link org.jocl.CLException} subclass of its status, whatever
 * {@link org.jocl.CL#setExceptionsEnabled} says. A wrong argument gives {@link java.lang.IllegalArgumentException}
 * and a closed object {@link java.lang.IllegalStateException}. Every object may be shared between threads.
 */
@NullMarked
package dev.ochre;

import org.jspecify.annotations.NullMarked;
