/** Memory that the JVM does not own: segments, bare addresses, and views of a driver's memory. */
@NullMarked
package dev.ochre.internal.foreign;

import org.jspecify.annotations.NullMarked;
