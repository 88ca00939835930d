/** Starts each contender in a process of its own, has them take turns, and reports. Nothing here uses OpenCL. */
package dev.ochre.bench;
