package org.jocl;

import java.nio.LongBuffer;
import java.util.Arrays;
import java.util.StringJoiner;

/** A list of properties. The terminating zero is implied. */
abstract class cl_abstract_properties extends NativePointerObject {
    static final String UNKNOWN = "(unknown)";

    /** With the terminator, since other native libraries read the buffer as it is. */
    private long[] terminated = {0};

    cl_abstract_properties() {
        setBuffer(LongBuffer.wrap(terminated));
    }

    /**
     * Appends a property.
     *
     * @param id the property's name
     * @param value its value
     */
    public void addProperty(long id, long value) {
        append(id, value);
    }

    final void append(long... words) {
        int end = terminated.length - 1;
        terminated = Arrays.copyOf(terminated, end + words.length + 1);
        System.arraycopy(words, 0, terminated, end, words.length);
        setBuffer(LongBuffer.wrap(terminated));
    }

    /** Appends a property whose value is a list that ends with 0. */
    final void appendList(long id, long[] values) {
        append(id);
        append(values);
        append(0);
    }

    final void appendDevices(long id, cl_device_id[] devices) {
        appendList(
                id,
                Arrays.stream(devices)
                        .mapToLong(NativePointerObject::getNativePointer)
                        .toArray());
    }

    final long[] words() {
        return Arrays.copyOf(terminated, terminated.length - 1);
    }

    /** Whether the property's value is a list that ends with 0. */
    boolean isList(long id) {
        return false;
    }

    /**
     * Returns the name of a property.
     *
     * @param value the property's number
     * @return its name
     */
    protected abstract String propertyString(long value);

    /**
     * Returns the properties as text.
     *
     * @return {@code NAME=value} for each, with commas between
     */
    protected String buildString() {
        long[] words = words();
        StringJoiner text = new StringJoiner(",");
        int next = 0;
        while (next + 1 < words.length) {
            long id = words[next++];
            int start = next;
            while (isList(id) && next + 1 < words.length && words[next] != 0) {
                next++;
            }
            text.add(propertyString(id) + "="
                    + (isList(id)
                            ? Arrays.toString(Arrays.copyOfRange(words, start, next))
                            : String.valueOf((int) words[start])));
            next++;
        }
        return text.toString();
    }
}
