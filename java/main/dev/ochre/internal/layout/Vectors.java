package dev.ochre.internal.layout;

import java.lang.reflect.Array;
import java.nio.ByteBuffer;

/** Vectors whose components follow each other in a primitive array. On the device, three take the room of four. */
public record Vectors(Primitive component, int width) implements Codec {
    /** How many vectors of three are padded at a time. */
    private static final int BATCH = 512;

    @Override
    public void put(ByteBuffer target, int at, Object array, int from, int count) {
        if (width != 3) {
            component.put(target, at, array, from, count * width);
            return;
        }
        Object padded = Array.newInstance(component.javaType, 4 * Math.min(count, BATCH));
        for (int done = 0; done < count; done += BATCH) {
            int batch = Math.min(count - done, BATCH);
            copyTriples(array, from + 3 * done, 3, padded, 0, 4, batch);
            component.put(target, at + 4 * done * component.bytes, padded, 0, 4 * batch);
        }
    }

    @Override
    public void get(ByteBuffer source, int at, Object array, int from, int count) {
        if (width != 3) {
            component.get(source, at, array, from, count * width);
            return;
        }
        Object padded = Array.newInstance(component.javaType, 4 * Math.min(count, BATCH));
        for (int done = 0; done < count; done += BATCH) {
            int batch = Math.min(count - done, BATCH);
            component.get(source, at + 4 * done * component.bytes, padded, 0, 4 * batch);
            copyTriples(padded, 0, 4, array, from + 3 * done, 3, batch);
        }
    }

    private static void copyTriples(
            Object source, int from, int sourceStep, Object target, int to, int targetStep, int count) {
        for (int i = 0; i < count; i++) {
            System.arraycopy(source, from + i * sourceStep, target, to + i * targetStep, 3);
        }
    }
}
