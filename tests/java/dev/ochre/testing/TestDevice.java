package dev.ochre.testing;

import static org.jocl.CL.*;
import static org.junit.jupiter.api.Assumptions.assumeFalse;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jocl.*;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * The first OpenCL device, with an in-order queue of its own for each test, and on a CPU a context too. A GPU's driver
 * makes about four contexts a second, for all processes together, so there the tests of a JVM share one.
 *
 * <pre>{@code @RegisterExtension final TestDevice device = new TestDevice();}</pre>
 *
 * <p>A test starts with exceptions on, and leaves them off, which is the default. What the fixture made or was given to
 * {@link #own} is released afterwards; a test may release it earlier. A forked program uses {@link #open()}.
 */
@SuppressWarnings("deprecation") // clCreateCommandQueue is the one constructor that every driver has.
public final class TestDevice implements BeforeEachCallback, AfterEachCallback, AutoCloseable {
    // A CPU has one too: PoCL frees its compiler's state with its last context, and takes most of a second to make it.
    private static cl_context lasting;

    private final Deque<Runnable> releases = new ArrayDeque<>();
    private final cl_platform_id platform = new cl_platform_id();
    private final cl_device_id id = new cl_device_id();
    private boolean needsOwnContext;
    private cl_context context;
    private cl_command_queue queue;

    /** For tests that end their context, or count what it holds. */
    public static TestDevice withOwnContext() {
        TestDevice device = new TestDevice();
        device.needsOwnContext = true;
        return device;
    }

    /** A device for use outside JUnit, with exceptions on. */
    public static TestDevice open() {
        TestDevice device = new TestDevice();
        device.beforeEach(null);
        return device;
    }

    /**
     * A device in this one's context, with a queue and objects of its own. For loops, since a GPU can take a third of a
     * second to make a context.
     */
    public TestDevice inSameContext() {
        TestDevice guest = new TestDevice();
        guest.findDevice();
        guest.context = context;
        guest.queue = guest.newQueue(0);
        return guest;
    }

    private void findDevice() {
        setExceptionsEnabled(true);
        clGetPlatformIDs(1, new cl_platform_id[] {platform}, null);
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, new cl_device_id[] {id}, null);
    }

    @Override
    public void beforeEach(ExtensionContext test) {
        findDevice();
        if (test != null && lasting == null) {
            lasting = clCreateContext(null, 1, ids(), null, null, null);
        }
        context = test == null || needsOwnContext || isCpu() ? newContext() : lasting;
        queue = newQueue(0);
    }

    @Override
    public void afterEach(ExtensionContext test) {
        close();
    }

    @Override
    public synchronized void close() {
        setExceptionsEnabled(false);
        while (!releases.isEmpty()) {
            releases.pop().run();
        }
    }

    public cl_platform_id platform() {
        return platform;
    }

    public cl_device_id id() {
        return id;
    }

    /** The device as a list of one. */
    public cl_device_id[] ids() {
        return new cl_device_id[] {id};
    }

    public cl_context context() {
        return context;
    }

    public cl_command_queue queue() {
        return queue;
    }

    /** Another context on the same device. */
    public cl_context newContext() {
        return own(clCreateContext(null, 1, ids(), null, null, null));
    }

    /** Another queue in this context. */
    public cl_command_queue newQueue(long properties) {
        return own(clCreateCommandQueue(context, id, properties, null));
    }

    /** A read-write buffer of zeros. */
    public cl_mem buffer(int bytes) {
        return buffer(new byte[bytes]);
    }

    public cl_mem buffer(byte[] contents) {
        return own(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, contents.length, Pointer.to(contents), null));
    }

    public cl_mem buffer(int[] contents) {
        return own(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, 4L * contents.length, Pointer.to(contents), null));
    }

    /** A 2D image of zeros, with four unsigned bytes to a pixel. */
    public cl_mem image(int width, int height) {
        assumeImages();
        Pointer zeros = Pointer.to(new int[width * height]);
        return own(clCreateImage(context, CL_MEM_COPY_HOST_PTR, rgba8(), image2d(width, height), zeros, null));
    }

    /** A program that has not been built. */
    public cl_program source(String text) {
        return own(clCreateProgramWithSource(context, 1, new String[] {text}, null, null));
    }

    /** A built program. */
    public cl_program program(String source) {
        cl_program program = source(source);
        clBuildProgram(program, 0, null, null, null, null);
        return program;
    }

    public cl_kernel kernel(String source, String name) {
        return own(clCreateKernel(program(source), name, null));
    }

    /** A user event. If the test leaves it incomplete it is completed afterwards, so that nothing waits for ever. */
    public synchronized cl_event userEvent() {
        cl_event event = own(clCreateUserEvent(context, null));
        releases.push(() -> clSetUserEventStatus(event, CL_COMPLETE));
        return event;
    }

    /** Coarse-grained shared virtual memory; skips the test where there is none. */
    public synchronized Pointer svm(long bytes) {
        assumeSvm();
        Pointer memory = clSVMAlloc(context, CL_MEM_READ_WRITE, bytes, 0);
        releases.push(() -> clSVMFree(context, memory));
        return memory;
    }

    public byte[] readBytes(cl_mem buffer, int count) {
        byte[] contents = new byte[count];
        clEnqueueReadBuffer(queue, buffer, true, 0, count, Pointer.to(contents), 0, null, null);
        return contents;
    }

    public int[] readInts(cl_mem buffer, int count) {
        int[] contents = new int[count];
        clEnqueueReadBuffer(queue, buffer, true, 0, 4L * count, Pointer.to(contents), 0, null, null);
        return contents;
    }

    /** Enqueues a one-dimensional launch. */
    public int launch(cl_kernel kernel, long items) {
        return clEnqueueNDRangeKernel(queue, kernel, 1, null, new long[] {items}, null, 0, null, null);
    }

    /** Releases a handle of any kind after the test. */
    public synchronized <T extends NativePointerObject> T own(T handle) {
        releases.push(() -> release(handle));
        return handle;
    }

    /** Runs after the test, before what was made earlier is released. */
    public synchronized void afterwards(Runnable cleanUp) {
        releases.push(cleanUp);
    }

    /** Calls the {@code clRelease} function of the handle's kind. */
    public static int release(NativePointerObject handle) {
        if (handle instanceof cl_mem memory) {
            return clReleaseMemObject(memory);
        } else if (handle instanceof cl_event event) {
            return clReleaseEvent(event);
        } else if (handle instanceof cl_kernel kernel) {
            return clReleaseKernel(kernel);
        } else if (handle instanceof cl_program program) {
            return clReleaseProgram(program);
        } else if (handle instanceof cl_sampler sampler) {
            return clReleaseSampler(sampler);
        } else if (handle instanceof cl_command_queue commands) {
            return clReleaseCommandQueue(commands);
        } else if (handle instanceof cl_device_id device) {
            return clReleaseDevice(device);
        } else if (handle instanceof cl_command_buffer_khr commands) {
            return clReleaseCommandBufferKHR(commands);
        } else if (handle instanceof cl_semaphore_khr semaphore) {
            return clReleaseSemaphoreKHR(semaphore);
        }
        return clReleaseContext((cl_context) handle);
    }

    public static cl_image_format rgba8() {
        cl_image_format format = new cl_image_format();
        format.image_channel_order = CL_RGBA;
        format.image_channel_data_type = CL_UNSIGNED_INT8;
        return format;
    }

    public static cl_image_desc image2d(long width, long height) {
        cl_image_desc description = new cl_image_desc();
        description.image_type = CL_MEM_OBJECT_IMAGE2D;
        description.image_width = width;
        description.image_height = height;
        return description;
    }

    /** One of the {@code clGet*Info} functions with its object and parameter name filled in. */
    public interface Query {
        int ask(long size, Pointer value, long[] sizeReturned);

        default byte[] bytes() {
            long[] size = new long[1];
            ask(0, null, size);
            byte[] answer = new byte[(int) size[0]];
            if (answer.length > 0) {
                ask(answer.length, Pointer.to(answer), null);
            }
            return answer;
        }
    }

    /** The answer to a query of four or eight bytes. */
    public static long number(Query query) {
        ByteBuffer answer = ByteBuffer.wrap(query.bytes()).order(ByteOrder.nativeOrder());
        return answer.remaining() == Integer.BYTES ? answer.getInt() : answer.getLong();
    }

    public static String text(Query query) {
        byte[] answer = query.bytes();
        return new String(answer, 0, Math.max(0, answer.length - 1), StandardCharsets.UTF_8);
    }

    /** A numeric property of the device. */
    public long number(int name) {
        return number((size, value, returned) -> clGetDeviceInfo(id, name, size, value, returned));
    }

    /** A textual property of the device. */
    public String text(int name) {
        return text((size, value, returned) -> clGetDeviceInfo(id, name, size, value, returned));
    }

    /** The platform's name and version, such as {@code Portable Computing Language OpenCL 3.0 PoCL 3.1+debian}. */
    public String driver() {
        return text((size, value, returned) -> clGetPlatformInfo(platform, CL_PLATFORM_NAME, size, value, returned))
                + " "
                + text((size, value, returned) ->
                        clGetPlatformInfo(platform, CL_PLATFORM_VERSION, size, value, returned));
    }

    public boolean isCpu() {
        return (number(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
    }

    public boolean isStandIn() {
        return text(CL_DEVICE_NAME).startsWith("Stand-in");
    }

    public boolean hasVersion(int major, int minor) {
        String version = text(CL_DEVICE_VERSION).split(" ", 3)[1];
        return version.compareTo(major + "." + minor) >= 0;
    }

    public boolean hasExtension(String name) {
        return List.of(text(CL_DEVICE_EXTENSIONS).split(" ")).contains(name);
    }

    public boolean hasImages() {
        return number(CL_DEVICE_IMAGE_SUPPORT) != 0;
    }

    public boolean hasSvm() {
        return hasVersion(2, 0) && number(CL_DEVICE_SVM_CAPABILITIES) != 0;
    }

    public boolean hasPipes() {
        return hasVersion(2, 0) && number(CL_DEVICE_MAX_PIPE_ARGS) != 0;
    }

    public boolean hasNativeKernels() {
        return (number(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) != 0;
    }

    /** Skips the test, naming the capability, unless the device has it. */
    public void assume(boolean present, String capability) {
        assumeTrue(present, () -> text(CL_DEVICE_NAME) + " lacks " + capability);
    }

    public void assumeVersion(int major, int minor) {
        assume(hasVersion(major, minor), "OpenCL " + major + "." + minor);
    }

    public void assumeExtension(String name) {
        assume(hasExtension(name), name);
    }

    public void assumeImages() {
        assume(hasImages(), "images");
    }

    public void assumeSvm() {
        assume(hasSvm(), "shared virtual memory");
    }

    /** Skips the test, naming the defect, if {@link #driver()} contains the given text. */
    public void skipOnDefect(String driver, String defect) {
        assumeFalse(driver().contains(driver), () -> "Defect of " + driver + ": " + defect);
    }

    /** For tests that flush a command behind an open user event. */
    public void skipWhereGatesHang() {
        skipOnDefect("Oclgrind", "clFlush blocks until the user events that commands wait for have ended");
    }
}
