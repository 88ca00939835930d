package dev.ochre;

import static dev.ochre.internal.handle.Calls.created;
import static org.jocl.CL.CL_BUFFER_CREATE_TYPE_REGION;
import static org.jocl.CL.CL_MEM_ASSOCIATED_MEMOBJECT;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_MEM_OBJECT_BUFFER;
import static org.jocl.CL.CL_MEM_OFFSET;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.jocl.CL.CL_MEM_SIZE;
import static org.jocl.CL.CL_MEM_TYPE;
import static org.jocl.CL.CL_MISALIGNED_SUB_BUFFER_OFFSET;
import static org.jocl.CL.clCreateBuffer;
import static org.jocl.CL.clCreateSubBuffer;
import static org.jocl.CL.clEnqueueReadBuffer;
import static org.jocl.CL.clEnqueueWriteBuffer;

import dev.ochre.CommandQueue.Command;
import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.lease.Reclaimer;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jocl.Pointer;
import org.jocl.cl_buffer_region;
import org.jocl.cl_mem;
import org.jspecify.annotations.Nullable;

/**
 * An array on the device, for a {@code global} or {@code constant} pointer argument. {@link Context#buffer(float[])}
 * and its siblings make one.
 *
 * @param <A> the type of its arrays, such as {@code float[]}
 */
public final class DeviceBuffer<A> extends DeviceMemory<A> {
    /** Where the elements start in the memory of {@link #openHandle()}, which a slice shares with its buffer. */
    final long byteOffset;
    /** Whether that memory has other elements too. */
    private final boolean isPart;
    /** Keeps the buffer that this is a view of from being collected. */
    private final @Nullable DeviceBuffer<?> whole;
    /** Made only for a kernel or a handle, since drivers are weakest where they keep many sub-buffers. */
    private volatile @Nullable DeviceBuffer<A> subBuffer;
    /** Those of all its slices, in a buffer that is no view. */
    private @Nullable SubBuffers subBuffers;

    /** Takes over a reference to all of {@code handle}. */
    DeviceBuffer(Context context, cl_mem handle, ElementType<A> type, long length, Lease.Release onRelease) {
        super(context, handle, type, length, onRelease, context.lease);
        this.byteOffset = 0;
        this.isPart = false;
        this.whole = null;
    }

    private DeviceBuffer(
            DeviceBuffer<?> whole,
            cl_mem handle,
            long byteOffset,
            boolean isPart,
            ElementType<A> type,
            long length,
            Lease.Release onRelease) {
        super(whole.context, handle, type, length, onRelease, whole.context.lease, whole.lease);
        this.byteOffset = byteOffset;
        this.isPart = isPart;
        this.whole = whole;
    }

    /** OpenCL has no empty buffers, so an empty one gets a byte that is never used. */
    static <R> R allocate(Context context, long flags, long bytes, Function<cl_mem, R> owner) {
        return context.reclaimer.allocate(
                bytes, () -> created(clCreateBuffer(context.handle(), flags, Math.max(1, bytes), null, null)), owner);
    }

    static <A> DeviceBuffer<A> zeros(Context context, ElementType<A> type, long length, long flags) {
        return create(context, type, length, flags, buffer -> {
            context.serviceQueue().run(Fills.zeros(buffer));
            context.serviceQueue().finish();
        });
    }

    static <A> DeviceBuffer<A> zeros(Context context, ElementType<A> type, long length) {
        return zeros(context, type, length, CL_MEM_READ_WRITE);
    }

    static <A> DeviceBuffer<A> copyOf(Context context, ElementType<A> type, A values) {
        int length = type.lengthOf(values);
        Pointer host = length == 0 ? null : type.pointer(values, 0);
        if (host != null) {
            return copyOf(context, type, length, host);
        }
        return create(context, type, length, CL_MEM_READ_WRITE, buffer -> {
            buffer.initialise(context.serviceQueue(), values);
            // A blocking write may return before the data has arrived, and the first use is on another queue.
            context.serviceQueue().finish();
        });
    }

    static <A> DeviceBuffer<A> copyOf(Context context, ElementType<A> type, HostMemory source) {
        long length = source.lengthAs(type);
        if (length > 0 && source.isFixed) {
            source.requireAccessible();
            return copyOf(context, type, length, source.pointer);
        }
        return create(context, type, length, CL_MEM_READ_WRITE, buffer -> {
            buffer.write(context.serviceQueue(), source);
            context.serviceQueue().finish();
        });
    }

    private static <A> DeviceBuffer<A> copyOf(
            Context context, ElementType<A> type, long length, @Nullable Pointer host) {
        long bytes = type.bytes(length);
        Reclaimer reclaimer = context.reclaimer;
        return reclaimer.allocate(
                bytes,
                () -> created(
                        clCreateBuffer(context.handle(), CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, bytes, host, null)),
                handle -> new DeviceBuffer<>(context, handle, type, length, end -> reclaimer.freed(bytes)));
    }

    static <A> DeviceBuffer<A> undefined(Context context, ElementType<A> type, long length) {
        return create(context, type, length, CL_MEM_READ_WRITE, buffer -> {});
    }

    private static <A> DeviceBuffer<A> create(
            Context context, ElementType<A> type, long length, long flags, Consumer<DeviceBuffer<A>> initialiser) {
        long bytes = type.bytes(length);
        Reclaimer reclaimer = context.reclaimer;
        DeviceBuffer<A> buffer = allocate(
                context,
                flags,
                bytes,
                handle -> new DeviceBuffer<>(context, handle, type, length, end -> reclaimer.freed(bytes)));
        try {
            initialiser.accept(buffer);
            return buffer;
        } catch (RuntimeException | Error failure) {
            buffer.close();
            throw failure;
        }
    }

    /**
     * {@return a buffer for a handle} It takes a reference of its own.
     *
     * @param <A> the type of its arrays
     * @param context the context that the handle belongs to
     * @param handle a buffer from {@code org.jocl}
     * @param type the type of its elements
     */
    public static <A> DeviceBuffer<A> wrap(Context context, cl_mem handle, ElementType<A> type) {
        Info info = Kind.MEMORY.info(handle);
        if (info.int32(CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
            throw new IllegalArgumentException(handle + " is not a buffer");
        }
        long length = type.elementsIn(info.int64(CL_MEM_SIZE));
        return Kind.MEMORY.adopt(
                context.handle(), handle, own -> new DeviceBuffer<>(context, own, type, length, end -> {}));
    }

    /**
     * {@inheritDoc}
     *
     * @throws org.jocl.CLException for a {@linkplain #slice(long, long) slice} that is not aligned
     */
    @Override
    public cl_mem handle() {
        return standalone().openHandle();
    }

    /**
     * {@return a view of a range of this buffer, which is closed with it} Any slice can be read, written, filled,
     * copied and mapped. For a kernel to take it, it must start at a multiple of {@link Context#sliceAlignmentBytes()}.
     *
     * @param start the index of its first element
     * @param length the number of elements
     */
    public DeviceBuffer<A> slice(long start, long length) {
        Objects.checkFromIndexSize(start, length, length());
        if (length == 0) {
            // OpenCL has no empty sub-buffers.
            return view(0, false, type(), 0);
        }
        return view(byteOffset + type().bytes(start), isPart || length < length(), type(), length);
    }

    /**
     * {@return a view of a range of this buffer} This form is for Kotlin, which does not widen an {@code Int}.
     *
     * @param start the index of its first element
     * @param length the number of elements
     */
    public DeviceBuffer<A> slice(int start, int length) {
        return slice((long) start, (long) length);
    }

    /**
     * {@return a view of the same bytes as another type, which is closed with this buffer}
     *
     * @param <B> the type of the view's arrays
     * @param type the type of the view's elements
     */
    public <B> DeviceBuffer<B> viewAs(ElementType<B> type) {
        return view(byteOffset, isPart, type, type.elementsIn(bytes()));
    }

    /**
     * {@return the buffer of which this is a slice or a view, at any depth; for any other, this one} With it and {@link
     * #offsetBytes()}, a kernel can work on a slice that is not aligned.
     */
    public DeviceBuffer<?> root() {
        DeviceBuffer<?> root = this;
        while (root.whole != null) {
            root = root.whole;
        }
        return root;
    }

    /** {@return the byte of its <code>root()</code> at which this starts} */
    public long offsetBytes() {
        return byteOffset;
    }

    /**
     * {@return whether two buffers have a byte in common} That is also seen between wrapped handles and sub-buffers.
     *
     * @param other any buffer
     */
    public boolean overlaps(DeviceBuffer<?> other) {
        if (allocationAddress() != other.allocationAddress()) {
            return false;
        }
        long start = info().int64(CL_MEM_OFFSET) + byteOffset;
        long otherStart = other.info().int64(CL_MEM_OFFSET) + other.byteOffset;
        return Math.max(start, otherStart) < Math.min(start + bytes(), otherStart + other.bytes());
    }

    private long allocationAddress() {
        long parent = info().handle(CL_MEM_ASSOCIATED_MEMOBJECT, new cl_mem()).getNativePointer();
        return parent != 0 ? parent : openHandle().getNativePointer();
    }

    /** A view that shares this buffer's handle. */
    private <B> DeviceBuffer<B> view(long offset, boolean isPart, ElementType<B> type, long length) {
        return Kind.MEMORY.share(
                openHandle(), own -> new DeviceBuffer<>(this, own, offset, isPart, type, length, end -> {}));
    }

    /**
     * {@return one element: a boxed primitive, a record, or for a vector an array} Each call is a blocking transfer.
     *
     * @param index its index
     */
    public Object get(long index) {
        return SingleElements.valueOf(type(), readOne(index));
    }

    /**
     * {@return one element} This form is for Kotlin, which does not widen an {@code Int}.
     *
     * @param index its index
     */
    public Object get(int index) {
        return get((long) index);
    }

    /**
     * {@return one element, as in <code>float sum = sums.get(0, float.class)</code>}
     *
     * @param <E> the type of the result
     * @param index its index
     * @param as its class; or {@code int}, {@code long} or {@code double} if that is wider, which gives an unsigned
     *     element its true value
     */
    public <E> E get(long index, Class<E> as) {
        return SingleElements.valueOf(type(), readOne(index), as);
    }

    /**
     * {@return one element} This form is for Kotlin, which does not widen an {@code Int}.
     *
     * @param <E> the type of the result
     * @param index its index
     * @param as its class, or a wider one
     */
    public <E> E get(int index, Class<E> as) {
        return get((long) index, as);
    }

    /**
     * Replaces one element. Each call is a blocking transfer.
     *
     * @param index its index
     * @param value a record, a boolean, a number that the type's arrays hold exactly, or for a vector also an array
     */
    public void set(long index, Object value) {
        try (DeviceBuffer<A> one = slice(Objects.checkIndex(index, length()), 1)) {
            one.write(SingleElements.arrayOf(type(), value));
        }
    }

    /**
     * Replaces one element. This form is for Kotlin, which does not widen an {@code Int}.
     *
     * @param index its index
     * @param value the element
     */
    public void set(int index, Object value) {
        set((long) index, value);
    }

    private A readOne(long index) {
        try (DeviceBuffer<A> one = slice(Objects.checkIndex(index, length()), 1)) {
            return one.read();
        }
    }

    /**
     * Enqueues filling this buffer with a repeated pattern, on the default queue.
     *
     * @param pattern any number of elements that divides {@link #length()}
     */
    public void fill(A pattern) {
        Fills.fill(context.queue(), this, Fills.bytesOf(type(), pattern));
    }

    /**
     * Enqueues setting every element, or every component of each vector, on the default queue.
     *
     * @param value a number that the type's arrays hold exactly
     */
    public void fill(Number value) {
        fill(SingleElements.arrayOf(type(), value));
    }

    /**
     * Enqueues setting every element of a buffer of booleans, on the default queue.
     *
     * @param value the element
     */
    public void fill(boolean value) {
        fill(SingleElements.arrayOf(type(), value));
    }

    /**
     * Enqueues setting every element of a buffer of records, on the default queue.
     *
     * @param value the element
     */
    public void fill(Record value) {
        fill(SingleElements.arrayOf(type(), value));
    }

    /**
     * Enqueues copying this buffer to another, as {@link #copyTo(DeviceMemory)} does.
     *
     * @param target a buffer of the same length, of any context
     */
    public void copyTo(DeviceBuffer<A> target) {
        copyTo((DeviceMemory<A>) target);
    }

    /** {@return this buffer's memory, to read and write on the host} Close it before a kernel uses the buffer. */
    public HostBuffer<A> map() {
        return map(HostBuffer.Access.READ_WRITE);
    }

    /**
     * {@return this buffer's memory, on the host} Close it before a kernel uses the buffer.
     *
     * @param access what the host will do, which lets the driver skip a transfer
     */
    public HostBuffer<A> map(HostBuffer.Access access) {
        return HostBuffer.map(this, context.queue(), access);
    }

    static cl_mem subBuffer(cl_mem allocation, long origin, long bytes) {
        cl_buffer_region region = new cl_buffer_region(origin, bytes);
        return created(clCreateSubBuffer(allocation, 0, CL_BUFFER_CREATE_TYPE_REGION, region, null));
    }

    /** A buffer whose handle has just these elements. It lives as long as this one. */
    DeviceBuffer<A> standalone() {
        if (!isPart) {
            return this;
        }
        requireOpen();
        DeviceBuffer<A> made = subBuffer;
        return made != null ? made : makeSubBuffer();
    }

    private synchronized DeviceBuffer<A> makeSubBuffer() {
        if (subBuffer != null) {
            return subBuffer;
        }
        // OpenCL has no sub-buffers of sub-buffers, so go back to the allocation.
        cl_mem parent = info().handle(CL_MEM_ASSOCIATED_MEMOBJECT, new cl_mem());
        cl_mem allocation = parent.getNativePointer() == 0 ? openHandle() : parent;
        long origin = info().int64(CL_MEM_OFFSET) + byteOffset;
        int alignment = context.sliceAlignmentBytes();
        if (origin % alignment != 0) {
            throw Calls.failure(
                    CL_MISALIGNED_SUB_BUFFER_OFFSET,
                    "DeviceBuffer.slice",
                    "the slice starts at byte " + origin + ", but kernels and handles need a multiple of " + alignment);
        }
        DeviceBuffer<A> made = root().subBuffers()
                .use(
                        new SubBuffers.Range(origin, bytes()),
                        () -> subBuffer(allocation, origin, bytes()),
                        (part, leave) -> new DeviceBuffer<>(this, part, 0, false, type(), length(), leave));
        subBuffer = made;
        return made;
    }

    private synchronized SubBuffers subBuffers() {
        if (subBuffers == null) {
            subBuffers = new SubBuffers();
        }
        return subBuffers;
    }

    @Override
    Command readCommand(boolean blocking, Pointer host) {
        return unlessEmpty((queue, count, waits, event) ->
                clEnqueueReadBuffer(queue, openHandle(), blocking, byteOffset, bytes(), host, count, waits, event));
    }

    @Override
    Command writeCommand(boolean blocking, Pointer host) {
        return unlessEmpty((queue, count, waits, event) ->
                clEnqueueWriteBuffer(queue, openHandle(), blocking, byteOffset, bytes(), host, count, waits, event));
    }

    @Override
    public String toString() {
        return (whole == null ? "buffer " : "view ") + type() + "[" + length() + "]";
    }
}
