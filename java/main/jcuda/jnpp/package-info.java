/** The statuses of NVIDIA Performance Primitives, under the class name that JNpp uses. Ochre does not bind NPP. */
@NullMarked
package jcuda.jnpp;

import org.jspecify.annotations.NullMarked;
