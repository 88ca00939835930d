/** The JNI declarations, and what the native library calls. No package from here down is exported or part of the API. */
@NullMarked
package dev.ochre.internal;

import org.jspecify.annotations.NullMarked;
