/** Finds a source and its headers, and puts them where a compiler can read them. */
@NullMarked
package dev.ochre.internal.source;

import org.jspecify.annotations.NullMarked;
