package org.jocl.fuzz;

import static dev.ochre.testing.Checks.direct;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.function.Consumer;
import org.jocl.*;

/** Java memory of a random kind behind a {@link Pointer}, and what every byte in and around it should be. */
final class Host {
    private static final int GUARD = 32;

    final Pointer pointer;
    final boolean direct;
    final boolean readOnly;

    /** The memory itself, if it is a {@code byte[]}. */
    final byte[] array;

    /** The expected contents, with the guard bytes of a direct buffer. */
    final byte[] model;

    private final int kind;
    private final int lead;
    private final int length;
    private final long offset;
    private final Consumer<ByteBuffer> copyOut;

    /** Usually has room for the bytes wanted, often exactly; sometimes it is short or its offset is wild. */
    Host(World world, long wanted, boolean preferDirect) {
        int needed = wanted < 0 || wanted > World.LARGE ? world.below(64) : (int) wanted;
        kind = preferDirect && !world.oneIn(20) ? world.below(2) : world.below(10);
        int skip = world.oneIn(2) ? 0 : world.below(20);
        int bytes = Math.max(
                0, skip + needed + (world.oneIn(20) ? -1 - world.below(9) : world.oneIn(2) ? 0 : world.below(9)));
        int unit = new int[] {1, 4, 1, 1, 2, 2, 4, 4, 8, 8}[kind];
        int count = (bytes + unit - 1) / unit;
        length = count * unit;
        offset = world.mostly(skip);
        direct = kind < 2;
        readOnly = kind == 0 && world.oneIn(10);
        lead = direct ? GUARD : 0;
        model = world.bytes(length + 2 * lead);
        array = kind == 2 ? model.clone() : null;
        ByteBuffer source = ByteBuffer.wrap(model).order(ByteOrder.nativeOrder());
        Pointer start;
        switch (kind) {
            case 0, 1 -> {
                ByteBuffer whole = direct(model);
                ByteBuffer inner = whole.slice(GUARD, length);
                start = Pointer.to(kind == 1 ? inner.asIntBuffer() : readOnly ? inner.asReadOnlyBuffer() : inner);
                copyOut = out -> out.put(whole.duplicate());
            }
            case 2 -> {
                start = Pointer.to(array);
                copyOut = out -> out.put(array);
            }
            case 3 -> {
                ByteBuffer heap = ByteBuffer.wrap(model.clone());
                start = Pointer.toBuffer(heap.slice(length / 2, 0)).withByteOffset(-(length / 2));
                copyOut = out -> out.put(heap.array());
            }
            case 4 -> {
                short[] values =
                        ShortBuffer.allocate(count).put(source.asShortBuffer()).array();
                start = Pointer.to(values);
                copyOut = out -> out.asShortBuffer().put(values);
            }
            case 5 -> {
                char[] values =
                        CharBuffer.allocate(count).put(source.asCharBuffer()).array();
                start = Pointer.to(values);
                copyOut = out -> out.asCharBuffer().put(values);
            }
            case 6 -> {
                int[] values =
                        IntBuffer.allocate(count).put(source.asIntBuffer()).array();
                start = Pointer.to(values);
                copyOut = out -> out.asIntBuffer().put(values);
            }
            case 7 -> {
                float[] values =
                        FloatBuffer.allocate(count).put(source.asFloatBuffer()).array();
                start = Pointer.to(values);
                copyOut = out -> out.asFloatBuffer().put(values);
            }
            case 8 -> {
                long[] values =
                        LongBuffer.allocate(count).put(source.asLongBuffer()).array();
                start = Pointer.to(values);
                copyOut = out -> out.asLongBuffer().put(values);
            }
            default -> {
                double[] values = DoubleBuffer.allocate(count)
                        .put(source.asDoubleBuffer())
                        .array();
                start = Pointer.to(values);
                copyOut = out -> out.asDoubleBuffer().put(values);
            }
        }
        pointer = start.withByteOffset(offset);
    }

    /** Where the pointer points in {@link #model}. Meaningful once a range is known to fit. */
    int start() {
        return lead + (int) offset;
    }

    /** The bytes from the pointer to the end of the memory, or 0 if it is outside. */
    int room() {
        return offset < 0 || offset > length ? 0 : length - (int) offset;
    }

    Verdict holds(long size) {
        return Verdict.ofRange(offset, size, length);
    }

    /** Whether a read or write command may use this many bytes. */
    Verdict serves(long size, boolean written, boolean blocking) {
        return serves(0, size, written, blocking);
    }

    /** Only the bytes from {@code first} on are touched, so the pointer itself may lie before the memory. */
    Verdict serves(long first, long end, boolean written, boolean blocking) {
        Verdict allowed = Verdict.of(!(written && readOnly) && (blocking || direct));
        return end == 0
                ? Verdict.EITHER
                : Verdict.ofRange(offset + first, end - first, length).and(allowed);
    }

    void verify() {
        ByteBuffer actual = ByteBuffer.allocate(model.length).order(ByteOrder.nativeOrder());
        copyOut.accept(actual);
        Judge.assertSame(actual.array(), model, this);
    }

    @Override
    public String toString() {
        return "host(kind " + kind + (readOnly ? ", read-only, " : ", ") + length + " bytes, offset " + offset + ")";
    }
}
