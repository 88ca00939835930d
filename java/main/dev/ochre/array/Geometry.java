package dev.ochre.array;

import dev.ochre.Device;
import java.util.Set;

/**
 * How a device's kernels share out the elements; {@code common.cl} has the terms.
 *
 * @param units how many cores or multiprocessors work at once
 * @param chunks into how many a long array is cut
 */
record Geometry(int group, int pack, int rounds, int units, int chunks, long localBytes) {
    /** A scan in local memory needs 32 work-items. */
    private static final int SMALLEST_GROUP = 32;

    private static final int LARGEST_GROUP = 256;
    /** Less is not worth waking another core for. */
    private static final long SHORTEST_CPU_CHUNK = 1 << 14;
    /** Bounds the rounding errors of a chunk's sum, and lets 32 bits count its elements. */
    private static final long LONGEST_CHUNK = 1 << 20;

    private static final long LONGEST_STAGGERED_CHUNK = 1 << 23;

    static Geometry of(Device device) {
        int units = device.computeUnits();
        int group = Integer.highestOneBit((int) Math.min(LARGEST_GROUP, device.maxWorkGroupSize()));
        if (device.types().equals(Set.of(Device.Type.CPU)) || group < SMALLEST_GROUP) {
            return new Geometry(1, 32, 1, units, 4 * units, device.localMemoryBytes());
        }
        // Far more chunks than run at once, so that few units idle while the last ones end.
        return new Geometry(group, 4, 4, units, 32 * units, device.localMemoryBytes());
    }

    boolean isSerial() {
        return group == 1;
    }

    private int tile() {
        return group * pack * rounds;
    }

    /** For kernels that do some work once for each chunk. */
    Split split(long length) {
        long share = Math.min(LONGEST_CHUNK, length / chunks + 1);
        return new Split(length, wholeTiles(isSerial() ? Math.max(SHORTEST_CPU_CHUNK, share) : share));
    }

    /** For a CPU's scan, each of whose passes leaves one chunk out. */
    Split splitStaggered(long length) {
        long share = Math.min(LONGEST_STAGGERED_CHUNK, length / (units + 1) + 1);
        return new Split(length, wholeTiles(Math.max(SHORTEST_CPU_CHUNK, share)));
    }

    /** For kernels that do no such work. A GPU's memory is fastest when all units work close together. */
    Split splitFinely(long length) {
        return isSerial() ? split(length) : new Split(length, wholeTiles(length / (1 << 22) + 1));
    }

    /** For a store, which is a tenth faster on a GPU when each work-item has a single pack. */
    Split splitIntoPacks(long length) {
        return new Geometry(group, pack, 1, units, chunks, localBytes).splitFinely(length);
    }

    private long wholeTiles(long length) {
        return (length + tile() - 1) / tile() * tile();
    }

    String defines() {
        return "#define GROUP " + group + "\n#define PACK " + pack + "\n#define ROUNDS " + rounds + "\n";
    }

    /** Elements in chunks, each for one work-group. */
    record Split(long length, long chunk) {
        long groups() {
            return (length + chunk - 1) / chunk;
        }
    }
}
