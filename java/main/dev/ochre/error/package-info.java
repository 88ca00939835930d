/**
 * OpenCL's statuses: {@link dev.ochre.error.Status} describes each, and each has an exception class of its own. Nothing
 * here needs OpenCL or Ochre's native library.
 */
@NullMarked
package dev.ochre.error;

import org.jspecify.annotations.NullMarked;
