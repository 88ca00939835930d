package dev.ochre.array;

import dev.ochre.DeviceBuffer;

/**
 * Moves whole elements of any type, such as records or vectors, into a new buffer. {@link
 * DeviceFloats#from(DeviceBuffer, String)} and its siblings view their fields.
 */
public final class DeviceRecords {
    private DeviceRecords() {}

    /**
     * {@return the element at each index}
     *
     * @param <A> the type of its arrays
     * @param source a buffer or any slice
     * @param indices positions in the source
     * @throws IndexOutOfBoundsException if an index is negative or too large
     */
    public static <A> DeviceBuffer<A> gather(DeviceBuffer<A> source, DeviceIntegers<?, ?> indices) {
        indices.expression.requireContextOf(Engine.of(source.context()));
        Moves.requireWithin(indices.expression, source.length());
        return Moves.gather(source, indices.expression);
    }

    /**
     * {@return the elements for which a mask is true, in their order}
     *
     * @param <A> the type of its arrays
     * @param source a buffer or any slice
     * @param mask an array of the same length
     */
    public static <A> DeviceBuffer<A> filter(DeviceBuffer<A> source, DeviceBooleans mask) {
        requireAlike(source, mask);
        try (DeviceLongs positions = mask.positions()) {
            return Moves.gather(source, positions.expression);
        }
    }

    /**
     * {@return the elements in the sorted order of their keys} Those with equal keys keep their order.
     *
     * @param <A> the type of its arrays
     * @param source a buffer or any slice
     * @param keys one for each element
     */
    public static <A> DeviceBuffer<A> sortByKey(DeviceBuffer<A> source, DeviceNumbers<?, ?> keys) {
        requireAlike(source, keys);
        try (DeviceLongs order = keys.sortingOrder()) {
            return Moves.gather(source, order.expression);
        }
    }

    private static void requireAlike(DeviceBuffer<?> source, DeviceArray<?, ?> array) {
        array.expression.requireAlike(Views.range(source.context(), 0, source.length()));
    }
}
