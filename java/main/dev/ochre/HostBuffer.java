package dev.ochre;

import static org.jocl.CL.CL_MAP_READ;
import static org.jocl.CL.CL_MAP_WRITE;
import static org.jocl.CL.CL_MAP_WRITE_INVALIDATE_REGION;
import static org.jocl.CL.CL_MEM_ALLOC_HOST_PTR;
import static org.jocl.CL.CL_MEM_READ_WRITE;

import dev.ochre.internal.event.Completion;
import dev.ochre.internal.event.Transfers;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.lease.Reclaimer;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.Objects;
import java.util.function.Function;
import org.jocl.CLException;
import org.jocl.Pointer;
import org.jocl.cl_mem;

/**
 * OpenCL's memory within the host's reach: a {@linkplain DeviceBuffer#map() mapped buffer}, or a {@linkplain
 * Context#hostBuffer page-locked block} for fast transfers. Its handle is that of the buffer behind it.
 *
 * <p>Views are in native byte order, and each has a position of its own. One of vectors has their components, and
 * four for each of three. Closing sets their limits to 0; slices and
 * duplicates of a view must not be used after that. A view keeps this memory from being collected.
 *
 * @param <A> the type of its arrays, such as {@code float[]}
 */
public final class HostBuffer<A> extends Resource<cl_mem> {
    /** What the host does with a mapped buffer. */
    public enum Access {
        /** It only reads; the views are read-only. */
        READ(CL_MAP_READ),
        /** It replaces every element, so the old contents are not fetched. */
        OVERWRITE(CL_MAP_WRITE_INVALIDATE_REGION),
        /** It reads and writes. */
        READ_WRITE(CL_MAP_READ | CL_MAP_WRITE);

        private final long flags;

        Access(long flags) {
            this.flags = flags;
        }
    }

    private final DeviceBuffer<A> buffer;
    private final MappedRegion region;
    private final Access access;

    private HostBuffer(DeviceBuffer<A> buffer, cl_mem handle, MappedRegion region, Access access, Ownership ownership) {
        super(Kind.MEMORY, handle, ownership.release(region, buffer), ownership.owners(buffer));
        this.buffer = buffer;
        this.region = region;
        this.access = access;
    }

    /** Which of a host buffer and the buffer behind it closes the other. */
    private enum Ownership {
        OF_BUFFER,
        BY_BUFFER;

        Lease.Release release(MappedRegion region, DeviceBuffer<?> buffer) {
            return end -> {
                try {
                    region.unmap();
                } finally {
                    if (this == OF_BUFFER) {
                        buffer.close();
                    }
                }
            };
        }

        Lease[] owners(DeviceBuffer<?> buffer) {
            Lease context = buffer.context.lease;
            return this == BY_BUFFER ? new Lease[] {context, buffer.lease} : new Lease[] {context};
        }
    }

    static <A> HostBuffer<A> map(DeviceBuffer<A> buffer, CommandQueue queue, Access access) {
        return map(buffer, queue, access, Ownership.BY_BUFFER);
    }

    static <A> HostBuffer<A> pageLocked(Context context, ElementType<A> type, int length) {
        if (type.bytes(length) > Integer.MAX_VALUE) {
            throw new IllegalArgumentException("a host buffer holds under 2 GiB, not " + type.bytes(length) + " bytes");
        }
        DeviceBuffer<A> buffer = DeviceBuffer.zeros(context, type, length, CL_MEM_READ_WRITE | CL_MEM_ALLOC_HOST_PTR);
        // A queue of its own, since the unmap may have to wait there for the last transfer.
        try (CommandQueue queue = context.newPrivateQueue()) {
            return map(buffer, queue, Access.READ_WRITE, Ownership.OF_BUFFER);
        } catch (RuntimeException | Error failure) {
            buffer.close();
            throw failure;
        }
    }

    private static <A> HostBuffer<A> map(
            DeviceBuffer<A> buffer, CommandQueue queue, Access access, Ownership ownership) {
        int size = buffer.bytesOnHost();
        MappedRegion region = new MappedRegion(queue, buffer.openHandle());
        try {
            if (size > 0 && Completion.isNeededToWait()) {
                queue.awaitMarker(); // a driver may mix up a map with an unmap that is still running
                try (Event mapped = queue.submit(
                        event -> Reclaimer.retry(() -> region.map(access.flags, buffer.byteOffset, size, event)))) {
                    mapped.await();
                }
            } else {
                Reclaimer.retry(() -> region.map(access.flags, buffer.byteOffset, size, null));
                Transfers.catchUp();
            }
            return Kind.MEMORY.share(
                    buffer.openHandle(), handle -> new HostBuffer<>(buffer, handle, region, access, ownership));
        } catch (RuntimeException | Error failure) {
            abandon(region, failure);
            if (failure instanceof CLException) {
                // Another thread may have closed one of them since it was checked.
                buffer.requireOpen();
                queue.requireOpen();
            }
            throw failure;
        }
    }

    private static void abandon(MappedRegion region, Throwable cause) {
        try {
            region.unmap();
        } catch (CLException failure) {
            cause.addSuppressed(failure);
        }
    }

    /** {@return the type of the elements} */
    public ElementType<A> type() {
        return buffer.type();
    }

    /** {@return the number of elements} */
    public int length() {
        return (int) buffer.length();
    }

    /** {@return the contents, in a new array} */
    public A read() {
        A array = type().newArray(length());
        return region.use(bytes -> {
            type().get(ordered(bytes), array, 0);
            return array;
        });
    }

    /**
     * Replaces the contents. If a record is refused, those before it have been written.
     *
     * @param values an array of {@link #length()} elements
     */
    public void write(A values) {
        requireWritable();
        buffer.requireLength(type().lengthOf(values));
        region.use(bytes -> {
            type().put(ordered(bytes), values, 0);
            return this;
        });
    }

    /**
     * {@return one element: a boxed primitive, a record, or for a vector an array}
     *
     * @param index its index
     */
    public Object get(int index) {
        return SingleElements.valueOf(type(), readOne(index));
    }

    /**
     * {@return one element, as {@link DeviceBuffer#get(long, Class)} gives it}
     *
     * @param <E> the type of the result
     * @param index its index
     * @param as its class, or a wider one
     */
    public <E> E get(int index, Class<E> as) {
        return SingleElements.valueOf(type(), readOne(index), as);
    }

    /**
     * Replaces one element.
     *
     * @param index its index
     * @param value what {@link DeviceBuffer#set(long, Object)} takes
     */
    public void set(int index, Object value) {
        requireWritable();
        ByteBuffer element = Fills.bytesOf(type(), SingleElements.arrayOf(type(), value));
        region.use(bytes -> placeOf(index, bytes).put(element));
    }

    private A readOne(int index) {
        A array = type().newArray(1);
        return region.use(bytes -> {
            type().get(placeOf(index, bytes), array, 0);
            return array;
        });
    }

    private ByteBuffer placeOf(int index, ByteBuffer bytes) {
        return bytes.slice(Objects.checkIndex(index, length()) * type().bytes(), type().bytes());
    }

    /** {@return a view of the bytes, whatever the type of the elements} */
    public ByteBuffer bytes() {
        return region.newView(openHandle(), this::ordered);
    }

    /** {@return a view of the elements, which must be <code>short</code>s or the bits of <code>half</code>s} */
    public ShortBuffer shorts() {
        return view(ElementType.SHORT, ByteBuffer::asShortBuffer);
    }

    /** {@return a view of the elements, which must be <code>char</code>s} */
    public CharBuffer chars() {
        return view(ElementType.CHAR, ByteBuffer::asCharBuffer);
    }

    /** {@return a view of the elements, which must be <code>int</code>s} */
    public IntBuffer ints() {
        return view(ElementType.INT, ByteBuffer::asIntBuffer);
    }

    /** {@return a view of the elements, which must be <code>long</code>s} */
    public LongBuffer longs() {
        return view(ElementType.LONG, ByteBuffer::asLongBuffer);
    }

    /** {@return a view of the elements, which must be <code>float</code>s} */
    public FloatBuffer floats() {
        return view(ElementType.FLOAT, ByteBuffer::asFloatBuffer);
    }

    /** {@return a view of the elements, which must be <code>double</code>s} */
    public DoubleBuffer doubles() {
        return view(ElementType.DOUBLE, ByteBuffer::asDoubleBuffer);
    }

    private <V extends Buffer> V view(ElementType<?> wanted, Function<ByteBuffer, V> convert) {
        if (wanted.primitive != type().storedComponent()) {
            throw new IllegalArgumentException("the elements are " + type() + "s, not " + wanted + "s");
        }
        return region.newView(openHandle(), bytes -> convert.apply(ordered(bytes)));
    }

    private ByteBuffer ordered(ByteBuffer bytes) {
        return (access == Access.READ ? bytes.asReadOnlyBuffer() : bytes.duplicate()).order(ByteOrder.nativeOrder());
    }

    /** Starts a transfer between this memory and {@code other}; the memory stays until that has ended. */
    Event lend(DeviceMemory<A> other, Function<Pointer, Event> transfer) {
        if (!other.type().hasArraysLike(type())) {
            throw new IllegalArgumentException("cannot transfer between " + type() + "s and " + other);
        }
        other.requireLength(other.type().elementsIn(buffer.bytes()));
        return with(open -> region.lend(transfer));
    }

    void requireWritable() {
        if (access == Access.READ) {
            throw new IllegalStateException("this HostBuffer was mapped for reading only");
        }
    }
}
