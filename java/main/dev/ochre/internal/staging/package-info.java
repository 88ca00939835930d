/** The driver's host memory: mapped ranges, and the blocks that transfers of arrays pass through. */
@NullMarked
package dev.ochre.internal.staging;

import org.jspecify.annotations.NullMarked;
