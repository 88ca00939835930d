/** The JNI declarations and the loader. Not exported, and no part of the API. */
@NullMarked
package dev.ochre.internal;

import org.jspecify.annotations.NullMarked;
