/**
 * One-dimensional arrays on the device: arithmetic, reductions, scans, sorting and random numbers. Start at {@link
 * dev.ochre.array.DeviceFloats#of(dev.ochre.DeviceBuffer)} or {@link dev.ochre.array.DeviceRandom}.
 *
 * <pre>{@code
 * var random = new DeviceRandom(context, 42);
 * var x = random.floats(n);
 * var y = random.floats(n);
 * double pi = 4.0 * x.times(x).plus(y.times(y)).lessThan(1).count() / n; // one pass; no array is stored
 * }</pre>
 *
 * <p>{@link dev.ochre.array.DeviceArray} says when the work is done. All of it runs on the context's default queue.
 */
@NullMarked
package dev.ochre.array;

import org.jspecify.annotations.NullMarked;
