package org.jocl.fuzz;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.stream.LongStream;

/** One side of a rectangular transfer, in bytes. Its arithmetic is exact, with Java's longs read as C's {@code size_t}. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
record Box(long[] origin, long[] region, long rowPitch, long slicePitch) {
    private static BigInteger unsigned(long value) {
        return new BigInteger(Long.toUnsignedString(value));
    }

    private BigInteger row() {
        return unsigned(rowPitch == 0 ? region[0] : rowPitch);
    }

    private BigInteger slice() {
        return slicePitch == 0 ? row().multiply(unsigned(region[1])) : unsigned(slicePitch);
    }

    private BigInteger startOf(long y, long z) {
        return unsigned(origin[0])
                .add(row().multiply(unsigned(origin[1]).add(unsigned(y))))
                .add(slice().multiply(unsigned(origin[2]).add(unsigned(z))));
    }

    long start() {
        return end() < 0 ? 0 : startOf(0, 0).longValue();
    }

    /** How many bytes it reaches into its memory; -1 if no memory is that large, or the region is empty. */
    long end() {
        if (LongStream.of(region).anyMatch(extent -> extent <= 0)) {
            return -1;
        }
        BigInteger end = startOf(region[1] - 1, region[2] - 1).add(unsigned(region[0]));
        return end.bitLength() < Long.SIZE ? end.longValue() : -1;
    }

    /** As {@link #end}, but to the end of its last slice, or of the slice into which its rows spill. */
    long endOfSlices() {
        BigInteger end = BigInteger.valueOf(end());
        BigInteger rounded = end() < 0 ? end : end.add(end.negate().mod(slice()));
        return rounded.bitLength() < Long.SIZE ? rounded.longValue() : -1;
    }

    /** Of the pitches. One that is never stepped over cannot do harm, however odd. */
    Verdict shape() {
        if (end() < 0) {
            return Verdict.INVALID;
        }
        boolean rowsOverlap = row().compareTo(unsigned(region[0])) < 0;
        boolean slicesOverlap = slice().compareTo(row().multiply(unsigned(region[1]))) < 0;
        if ((rowsOverlap && region[1] > 1) || (slicesOverlap && region[2] > 1)) {
            return Verdict.INVALID;
        }
        boolean odd = rowsOverlap || slicesOverlap || slice().mod(row()).signum() != 0 || slice().bitLength() > 30;
        return odd ? Verdict.EITHER : Verdict.VALID;
    }

    void copy(byte[] source, int sourceBase, Box to, byte[] target, int targetBase) {
        for (long z = 0; z < region[2]; z++) {
            for (long y = 0; y < region[1]; y++) {
                System.arraycopy(
                        source,
                        sourceBase + startOf(y, z).intValue(),
                        target,
                        targetBase + to.startOf(y, z).intValue(),
                        (int) region[0]);
            }
        }
    }

    @Override
    public String toString() {
        return Arrays.toString(region) + " at " + Arrays.toString(origin) + " pitches " + rowPitch + ", " + slicePitch;
    }
}
