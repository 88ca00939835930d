package dev.ochre;

import static dev.ochre.internal.handle.Calls.created;
import static java.util.stream.Collectors.joining;
import static org.jocl.CL.CL_CONTEXT_DEVICES;
import static org.jocl.CL.CL_CONTEXT_PLATFORM;
import static org.jocl.CL.CL_QUEUE_CONTEXT;
import static org.jocl.CL.CL_QUEUE_DEVICE;
import static org.jocl.CL.CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
import static org.jocl.CL.CL_QUEUE_PROPERTIES;
import static org.jocl.CL.clCreateContext;

import dev.ochre.internal.Native;
import dev.ochre.internal.event.Transfers;
import dev.ochre.internal.handle.Checks;
import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.lease.Reclaimer;
import dev.ochre.internal.pool.OpenQueues;
import dev.ochre.internal.result.Tokens;
import dev.ochre.internal.staging.HostBlocks;
import dev.ochre.internal.staging.Staging;
import java.nio.Buffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jspecify.annotations.Nullable;

/**
 * One or more devices in use: it makes and owns programs, buffers, images and queues, and closing it closes them all.
 *
 * <pre>{@code
 * try (var context = Context.create()) {
 *     var saxpy = context.build(source).kernel("saxpy");
 *     var x = context.buffer(xs);
 *     var y = context.buffer(ys);
 *     saxpy.over(xs.length).run(2f, x, y);
 *     float[] result = y.read();
 * }
 * }</pre>
 */
public final class Context extends Resource<cl_context> {
    final Reclaimer reclaimer;
    final OpenQueues openQueues;
    final Staging staging;
    /** Equal for all wrappers of one OpenCL context, also once they are closed. */
    final long identity;
    /** Whether a device is something other than the host's own processor. */
    final boolean hasGpu;

    private final Map<Class<?>, Object> attachments = new ConcurrentHashMap<>();
    private final List<Device> devices;
    /** One for each device, in their order. */
    private List<CommandQueue> queues = List.of();

    private @Nullable CommandQueue serviceQueue;

    private Context(cl_context handle, List<Device> devices, Services services) {
        super(Kind.CONTEXT, handle, services);
        this.devices = devices;
        this.identity = Tokens.of(handle);
        this.hasGpu = services.hasGpu;
        this.reclaimer = services.reclaimer;
        this.openQueues = services.queues;
        this.staging = services.staging;
        lease.trimWith(services.trim);
        if (!services.isThreadSafe) {
            lease.shunCleaner();
        }
    }

    private static Context over(cl_context handle, List<Device> devices) {
        return new Context(handle, devices, new Services(handle, devices));
    }

    /** What serves a context, and ends with it. */
    private static final class Services implements Lease.Release {
        final Reclaimer reclaimer;
        final OpenQueues queues = new OpenQueues();
        final Staging staging;
        final Runnable trim;
        final boolean isThreadSafe;
        final boolean hasGpu;

        Services(cl_context handle, List<Device> devices) {
            isThreadSafe = Native.isThreadSafe(Tokens.of(handle));
            hasGpu = devices.stream().anyMatch(device -> !device.types().contains(Device.Type.CPU));
            LongSummaryStatistics memories = new LongSummaryStatistics();
            for (Device device : devices) {
                memories.accept(device.globalMemoryBytes());
            }
            reclaimer = new Reclaimer(memories.getMin(), memories.getMax());
            staging = new Staging(new HostBlocks(handle, handlesOf(devices)), Transfers::beforeAllocating);
            trim = () -> {
                Transfers.catchUp();
                staging.clear();
            };
        }

        @Override
        public void run(Lease.End end) {
            queues.close();
            staging.close();
            Transfers.catchUp();
        }
    }

    /** {@return a context on the default device} That is {@link Device#preferred()}. */
    public static Context create() {
        return create(Device.preferred());
    }

    /**
     * {@return a context on the given device}
     *
     * @param device the device
     */
    public static Context create(Device device) {
        return create(List.of(device));
    }

    /**
     * {@return a context on the given device, with options for its default queue}
     *
     * @param device the device
     * @param options such as {@link CommandQueue.Option#PROFILING}; a default queue must run in order
     */
    public static Context create(Device device, CommandQueue.Option... options) {
        return create(List.of(device), options);
    }

    /**
     * {@return a context on several devices, with a queue for each} They share its buffers and programs.
     *
     * @param devices different devices of one platform; the first one's queue is the default
     * @param options for those queues, which must run in order
     */
    public static Context create(List<Device> devices, CommandQueue.Option... options) {
        List<Device> chosen = List.copyOf(devices);
        if (List.of(options).contains(CommandQueue.Option.OUT_OF_ORDER)) {
            throw new IllegalArgumentException("a default queue must run in order; use newQueue for one that does not");
        }
        cl_context_properties properties = new cl_context_properties();
        properties.addProperty(CL_CONTEXT_PLATFORM, sharedPlatform(chosen).handle());
        cl_device_id[] handles = handlesOf(chosen);
        Supplier<cl_context> create =
                () -> created(clCreateContext(properties, handles.length, handles, null, null, null));
        return Kind.CONTEXT
                .own(() -> Reclaimer.retrying(create), handle -> over(handle, chosen))
                .withQueues(null, options);
    }

    private static Platform sharedPlatform(List<Device> devices) {
        if (devices.isEmpty()) {
            throw new IllegalArgumentException("a context needs a device, but the list is empty");
        }
        if (Set.copyOf(devices).size() < devices.size()) {
            throw new IllegalArgumentException("a device is listed twice in " + devices);
        }
        Platform platform = devices.get(0).platform();
        for (Device other : devices.subList(1, devices.size())) {
            if (!other.platform().equals(platform)) {
                throw new IllegalArgumentException(devices.get(0) + " and " + other
                        + " are on different platforms; make a context for each, and copy between their buffers");
            }
        }
        return platform;
    }

    private static cl_device_id[] handlesOf(List<Device> devices) {
        cl_device_id[] handles = new cl_device_id[devices.size()];
        for (int i = 0; i < handles.length; i++) {
            handles[i] = devices.get(i).handle();
        }
        return handles;
    }

    /**
     * {@return a context for a handle, with a new queue for each device} It takes a reference of its own.
     *
     * @param handle a context from {@code org.jocl}
     */
    public static Context wrap(cl_context handle) {
        List<Device> devices = devicesOf(handle).stream().map(Device::borrow).toList();
        return Kind.CONTEXT.share(handle, own -> over(own, devices)).withQueues(null);
    }

    /**
     * {@return the context of a queue, with that queue as its default} Commands of both layers then run in the order in
     * which they were made. It takes references of its own.
     *
     * @param queue an in-order queue from {@code org.jocl}
     */
    public static Context wrap(cl_command_queue queue) {
        Info info = Kind.QUEUE.info(queue);
        if ((info.int64(CL_QUEUE_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
            throw new IllegalArgumentException(
                    "a default queue must run in order; wrap the context, then use CommandQueue.wrap for this queue");
        }
        cl_context handle = info.handle(CL_QUEUE_CONTEXT, new cl_context());
        cl_device_id first = info.handle(CL_QUEUE_DEVICE, new cl_device_id());
        List<Device> devices = Stream.concat(Stream.of(first), devicesOf(handle).stream())
                .distinct()
                .map(Device::borrow)
                .toList();
        return Kind.CONTEXT.share(handle, own -> over(own, devices)).withQueues(queue);
    }

    /** Gives each device a new queue, except that the first may be given one. */
    private Context withQueues(@Nullable cl_command_queue first, CommandQueue.Option... options) {
        try {
            List<CommandQueue> made = new ArrayList<>();
            if (first != null) {
                made.add(CommandQueue.wrap(this, first));
            }
            for (Device device : devices.subList(made.size(), devices.size())) {
                made.add(newQueue(device, options));
            }
            queues = List.copyOf(made);
            return this;
        } catch (RuntimeException | Error failure) {
            close();
            throw failure;
        }
    }

    static List<cl_device_id> devicesOf(cl_context handle) {
        return Kind.CONTEXT.info(handle).handles(CL_CONTEXT_DEVICES, cl_device_id[]::new);
    }

    /** {@return the device of the default queue} */
    public Device device() {
        return devices.get(0);
    }

    /** {@return all the devices, starting with that of the default queue} */
    public List<Device> devices() {
        return devices;
    }

    /** {@return what the byte offset of a slice must be a multiple of, for a kernel on any of the devices to take it} */
    public int sliceAlignmentBytes() {
        return devices.stream().mapToInt(Device::sliceAlignmentBytes).max().orElseThrow();
    }

    /** {@return the in-order queue that takes every command for which no other is named} */
    public CommandQueue queue() {
        return queues.get(0);
    }

    /**
     * {@return the in-order queue that this context keeps for a device}
     *
     * @param device one of {@link #devices()}
     */
    public CommandQueue queue(Device device) {
        return queues.get(indexOf(device));
    }

    /** {@return the queue of each device, in the order of <code>devices()</code>} */
    public List<CommandQueue> queues() {
        return queues;
    }

    /**
     * {@return another queue on the default device, whose commands may overlap those of the default queue}
     *
     * @param options how it differs from a plain in-order queue
     */
    public CommandQueue newQueue(CommandQueue.Option... options) {
        return newQueue(device(), options);
    }

    /**
     * {@return another queue on a device}
     *
     * @param device one of {@link #devices()}
     * @param options how it differs from a plain in-order queue
     */
    public CommandQueue newQueue(Device device, CommandQueue.Option... options) {
        return CommandQueue.create(this, devices.get(indexOf(device)), openQueues, options);
    }

    private int indexOf(Device device) {
        int index = devices.indexOf(device);
        if (index < 0) {
            throw new IllegalArgumentException(device + " is not a device of the " + this);
        }
        return index;
    }

    /** A queue that never sees a pool's memory, so that pools need not wait for it. */
    CommandQueue newPrivateQueue() {
        CommandQueue own = CommandQueue.create(this, device(), new OpenQueues());
        Checks.markOwn(own.handle());
        return own;
    }

    /** For preparing new memory without waiting behind the user's commands. */
    synchronized CommandQueue serviceQueue() {
        if (serviceQueue == null) {
            serviceQueue = newPrivateQueue();
        }
        return serviceQueue;
    }

    /**
     * {@return a program compiled from text}
     *
     * @param source OpenCL C
     */
    public Program build(String source) {
        return build(Source.of(source));
    }

    /**
     * {@return a program compiled from a file}
     *
     * @param file OpenCL C or SPIR-V
     */
    public Program build(Path file) {
        return build(Source.file(file));
    }

    /**
     * {@return a compiled program} If it does not compile, the exception has the compiler's diagnostics.
     *
     * @param source the code, with its defines, includes and options
     */
    public Program build(Source source) {
        return new Program.Recipe(source, null).build(this);
    }

    /**
     * {@return a program loaded from a cache, or else compiled and stored there}
     *
     * @param source the code, with its defines, includes and options
     * @param cache where binaries are kept
     */
    public Program build(Source source, ProgramCache cache) {
        return new Program.Recipe(source, Objects.requireNonNull(cache)).build(this);
    }

    /**
     * {@return a buffer that holds a copy of an array}
     *
     * @param values the buffer's first contents
     */
    public DeviceBuffer<boolean[]> buffer(boolean[] values) {
        return DeviceBuffer.copyOf(this, ElementType.BOOLEAN, values);
    }

    /**
     * {@return a buffer that holds a copy of an array}
     *
     * @param values the buffer's first contents
     */
    public DeviceBuffer<byte[]> buffer(byte[] values) {
        return DeviceBuffer.copyOf(this, ElementType.BYTE, values);
    }

    /**
     * {@return a buffer that holds a copy of an array}
     *
     * @param values the buffer's first contents
     */
    public DeviceBuffer<short[]> buffer(short[] values) {
        return DeviceBuffer.copyOf(this, ElementType.SHORT, values);
    }

    /**
     * {@return a buffer that holds a copy of an array}
     *
     * @param values the buffer's first contents
     */
    public DeviceBuffer<char[]> buffer(char[] values) {
        return DeviceBuffer.copyOf(this, ElementType.CHAR, values);
    }

    /**
     * {@return a buffer that holds a copy of an array}
     *
     * @param values the buffer's first contents
     */
    public DeviceBuffer<int[]> buffer(int[] values) {
        return DeviceBuffer.copyOf(this, ElementType.INT, values);
    }

    /**
     * {@return a buffer that holds a copy of an array}
     *
     * @param values the buffer's first contents
     */
    public DeviceBuffer<long[]> buffer(long[] values) {
        return DeviceBuffer.copyOf(this, ElementType.LONG, values);
    }

    /**
     * {@return a buffer that holds a copy of an array}
     *
     * @param values the buffer's first contents
     */
    public DeviceBuffer<float[]> buffer(float[] values) {
        return DeviceBuffer.copyOf(this, ElementType.FLOAT, values);
    }

    /**
     * {@return a buffer that holds a copy of an array}
     *
     * @param values the buffer's first contents
     */
    public DeviceBuffer<double[]> buffer(double[] values) {
        return DeviceBuffer.copyOf(this, ElementType.DOUBLE, values);
    }

    /**
     * {@return a buffer that holds a copy of an array of records} {@link ElementType#of} says which records will do.
     *
     * @param <R> the record
     * @param values the buffer's first contents
     */
    @SuppressWarnings("unchecked") // An array of R has that component type.
    public <R extends Record> DeviceBuffer<R[]> buffer(R[] values) {
        return buffer(ElementType.of((Class<R>) values.getClass().getComponentType()), values);
    }

    /**
     * {@return a buffer of the given type that holds a copy of an array}
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements, such as {@link ElementType#FLOAT3} for an array of floats
     * @param values the buffer's first contents
     */
    public <A> DeviceBuffer<A> buffer(ElementType<A> type, A values) {
        return DeviceBuffer.copyOf(this, type, values);
    }

    /**
     * {@return a buffer that holds a copy of an NIO buffer, as {@link HostMemory#of} describes}
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements
     * @param contents the buffer's first contents
     */
    public <A> DeviceBuffer<A> buffer(ElementType<A> type, Buffer contents) {
        return buffer(type, HostMemory.of(contents));
    }

    /**
     * {@return a buffer that holds a copy of an NIO buffer or a segment}
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements
     * @param contents the buffer's first contents
     */
    public <A> DeviceBuffer<A> buffer(ElementType<A> type, HostMemory contents) {
        return DeviceBuffer.copyOf(this, type, contents);
    }

    /**
     * {@return a buffer of zeros}
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements
     * @param length the number of elements
     */
    public <A> DeviceBuffer<A> buffer(ElementType<A> type, long length) {
        return DeviceBuffer.zeros(this, type, length);
    }

    /**
     * {@return a buffer of zeros} This form is for Kotlin, which does not widen an {@code Int}.
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements
     * @param length the number of elements
     */
    public <A> DeviceBuffer<A> buffer(ElementType<A> type, int length) {
        return buffer(type, (long) length);
    }

    /**
     * {@return zeroed, page-locked host memory} A GPU transfers it at full speed, with no copy on the host.
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements
     * @param length the number of elements, up to 2 GiB in all
     */
    public <A> HostBuffer<A> hostBuffer(ElementType<A> type, int length) {
        return HostBuffer.pageLocked(this, type, length);
    }

    /**
     * {@return a buffer whose contents are undefined until they are written} It spares the time of filling one.
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements
     * @param length the number of elements
     */
    public <A> DeviceBuffer<A> unfilledBuffer(ElementType<A> type, long length) {
        return DeviceBuffer.undefined(this, type, length);
    }

    /**
     * {@return a buffer whose contents are undefined} This form is for Kotlin, which does not widen an {@code Int}.
     *
     * @param <A> the type of its arrays
     * @param type the type of its elements
     * @param length the number of elements
     */
    public <A> DeviceBuffer<A> unfilledBuffer(ElementType<A> type, int length) {
        return unfilledBuffer(type, (long) length);
    }

    /**
     * {@return the one object of a class that this context keeps} It is where a library holds its programs and scratch
     * memory: unlike an entry in a static map, it does not keep the context from being collected.
     *
     * @param <T> its type
     * @param type its class, which should be private to the library
     * @param create makes it on first use; of threads that race, each may do so, and all get the same one
     */
    public <T> T attachment(Class<T> type, Function<Context, T> create) {
        requireOpen();
        if (!attachments.containsKey(type)) {
            attachments.putIfAbsent(type, create.apply(this));
        }
        return type.cast(Objects.requireNonNull(attachments.get(type)));
    }

    /**
     * {@return a pool that reuses the memory of closed buffers}
     *
     * @param maxIdleBytes the most memory that it keeps for reuse
     */
    public BufferPool newPool(long maxIdleBytes) {
        return new BufferPool(this, maxIdleBytes);
    }

    /**
     * {@return a 2D image, whose pixels are undefined until they are written}
     *
     * @param <A> the type of the arrays that hold its channels
     * @param format the layout of a pixel
     * @param width pixels in a row
     * @param height rows
     */
    public <A> DeviceImage<A> image(ImageFormat<A> format, int width, int height) {
        return DeviceImage.create(this, format, width, height);
    }

    /**
     * {@return a 3D image, whose pixels are undefined until they are written}
     *
     * @param <A> the type of the arrays that hold its channels
     * @param format the layout of a pixel
     * @param width pixels in a row
     * @param height rows in a plane
     * @param depth planes
     */
    public <A> DeviceImage<A> image(ImageFormat<A> format, int width, int height, int depth) {
        return DeviceImage.create(this, format, width, height, depth);
    }

    /**
     * {@return a 2D image that holds a copy of an NIO buffer or a segment}
     *
     * @param <A> the type of the arrays that hold its channels
     * @param format the layout of a pixel
     * @param width pixels in a row
     * @param height rows
     * @param contents all its pixels, row after row
     */
    public <A> DeviceImage<A> image(ImageFormat<A> format, int width, int height, HostMemory contents) {
        return DeviceImage.copyOf(this, format, contents, width, height);
    }

    /**
     * {@return a 3D image that holds a copy of an NIO buffer or a segment}
     *
     * @param <A> the type of the arrays that hold its channels
     * @param format the layout of a pixel
     * @param width pixels in a row
     * @param height rows in a plane
     * @param depth planes
     * @param contents all its pixels, plane after plane
     */
    public <A> DeviceImage<A> image(ImageFormat<A> format, int width, int height, int depth, HostMemory contents) {
        return DeviceImage.copyOf(this, format, contents, width, height, depth);
    }

    /**
     * {@return a sampler, for a <code>sampler_t</code> argument}
     *
     * @param coordinates how a kernel addresses pixels
     * @param edge what lies outside the image
     * @param filter what lies between pixels
     */
    public Sampler sampler(Sampler.Coordinates coordinates, Sampler.Edge edge, Sampler.Filter filter) {
        return Sampler.create(this, coordinates, edge, filter);
    }

    /** {@return an event that the host completes, to hold commands back until then} */
    public UserEvent userEvent() {
        return UserEvent.create(this);
    }

    /** {@return the names of the devices} */
    @Override
    public String toString() {
        return devices.stream()
                .map(Device::name)
                .collect(joining(", ", isClosed() ? "closed context on " : "context on ", ""));
    }
}
