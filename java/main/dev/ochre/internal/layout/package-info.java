/** Java's values as the bytes that OpenCL C gives them. */
@NullMarked
package dev.ochre.internal.layout;

import org.jspecify.annotations.NullMarked;
