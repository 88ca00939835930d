package org.jocl.fuzz.concurrent;

import java.nio.ByteBuffer;

/** Rows of bytes in linear memory: one side of a rectangle command. */
record Box(Extent extent, int offset, int rowPitch, int slicePitch) {
    private static final int MOST_PADDING = 7;

    /** A box's size. */
    record Extent(int width, int height, int depth) {
        /** The least room for which {@link #within} works. */
        static final int LEAST_ROOM = 2 * Dice.KIB;

        /** One that fits so many bytes, wherever they start and however it is padded. */
        static Extent within(Dice dice, int room) {
            int height = dice.between(1, 12);
            int depth = dice.between(1, 3);
            return new Extent(room / ((depth + 1) * (height + 1)) - MOST_PADDING, height, depth);
        }

        long[] region() {
            return new long[] {width, height, depth};
        }
    }

    /** A box in the first whole slices from {@code start}. */
    static Box after(Dice dice, Extent extent, int start) {
        int padding = dice.oneIn(3) ? 0 : dice.between(0, MOST_PADDING);
        int spareRows = dice.below(2);
        int rowPitch = extent.width + padding;
        int slicePitch = rowPitch * (extent.height + spareRows);
        int slice = (start + slicePitch - 1) / slicePitch;
        int offset = slice * slicePitch + dice.between(0, spareRows) * rowPitch + dice.between(0, padding);
        return new Box(extent, offset, rowPitch, slicePitch);
    }

    long[] origin() {
        return new long[] {offset % rowPitch, offset % slicePitch / rowPitch, offset / slicePitch};
    }

    int end() {
        return rowAt(extent.height - 1, extent.depth - 1) + extent.width;
    }

    void copy(ByteBuffer source, Box to, ByteBuffer target) {
        for (int z = 0; z < extent.depth; z++) {
            for (int y = 0; y < extent.height; y++) {
                target.put(to.rowAt(y, z), source, rowAt(y, z), extent.width);
            }
        }
    }

    private int rowAt(int y, int z) {
        return offset + z * slicePitch + y * rowPitch;
    }
}
