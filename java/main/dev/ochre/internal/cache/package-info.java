/** The program cache's files and their format. */
@NullMarked
package dev.ochre.internal.cache;

import org.jspecify.annotations.NullMarked;
