package dev.ochre.bench.work;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The host's side of transfers, made on first use. It is filled, because untouched pages are faster to read. */
final class HostMemory {
    private static HostMemory current = new HostMemory(0);

    final int bytes;
    private float[] array;
    private ByteBuffer direct;

    private HostMemory(int bytes) {
        this.bytes = bytes;
    }

    /** Memory outlives a sample, or each one would begin with page faults. */
    static HostMemory of(int bytes) {
        if (current.bytes != bytes) {
            current = new HostMemory(bytes);
            System.gc();
        }
        return current;
    }

    float[] array() {
        if (array == null) {
            array = new float[bytes / Float.BYTES];
            Arrays.fill(array, 1f);
        }
        return array;
    }

    ByteBuffer direct() {
        if (direct == null) {
            direct = ByteBuffer.allocateDirect(bytes);
            direct.asFloatBuffer().put(array());
        }
        return direct;
    }
}
