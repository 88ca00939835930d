/**
 * OpenCL's C API for Java, compatible with JOCL 2.0.6. Start at {@link org.jocl.CL}.
 *
 * <p>The package is not {@code @NullMarked}, and no result is {@code @Nullable}: Kotlin programs written for JOCL treat
 * results and callback parameters as platform types, and would no longer compile.
 */
package org.jocl;
