/** Unpacks native libraries from a jar into a private folder, and loads them. */
@NullMarked
package dev.ochre.internal.loading;

import org.jspecify.annotations.NullMarked;
