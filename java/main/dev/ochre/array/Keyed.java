package dev.ochre.array;

/**
 * Two stored arrays of the same length.
 *
 * @param <K> the type of the keys
 * @param <V> the type of the values
 * @param keys in ascending order
 * @param values one for each key
 */
public record Keyed<K extends DeviceArray<?, K>, V extends DeviceArray<?, V>>(K keys, V values)
        implements AutoCloseable {
    /** Closes both. */
    @Override
    public void close() {
        keys.close();
        values.close();
    }
}
