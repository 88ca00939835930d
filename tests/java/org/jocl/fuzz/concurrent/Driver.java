package org.jocl.fuzz.concurrent;

import static org.jocl.CL.*;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.EnumSet;
import java.util.Set;
import java.util.regex.Pattern;
import org.jocl.*;
import org.jocl.fuzz.Journal;

/** The first device, with the context and the program that all of a JVM's episodes share. */
final class Driver {
    static final String SOURCE = """
        kernel void mingle(global const uchar* source, int from, global uchar* target, int to, int count, int key) {
            int i = get_global_id(0);
            if (i < count) {
                target[to + i] ^= (uchar) (source[from + i] + key);
            }
        }\
        """;
    static final String KERNEL = "mingle";

    /** Always the same, since PoCL compiles a kernel again for each. */
    static final int GROUP_SIZE = 64;

    static final int LARGEST_LAUNCH = 300 * Dice.KIB;
    static final boolean IS_JOCL = CL.class.getResource("LiveObjects.class") == null;

    final cl_device_id device;
    final cl_context context;
    final cl_program program;
    final String name;
    final int subBufferAlignment;
    final boolean hasOutOfOrderQueues;
    private final Set<Defect> defects = EnumSet.noneOf(Defect.class);

    Driver() {
        setExceptionsEnabled(true);
        cl_platform_id[] platforms = new cl_platform_id[1];
        clGetPlatformIDs(1, platforms, null);
        cl_device_id[] devices = new cl_device_id[1];
        clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
        device = devices[0];
        context = clCreateContext(null, 1, devices, null, null, null);
        program = clCreateProgramWithSource(context, 1, new String[] {SOURCE}, null, null);
        clBuildProgram(program, 0, null, null, null, null);
        name = text(platforms[0], CL_PLATFORM_NAME) + " " + text(platforms[0], CL_PLATFORM_VERSION);
        subBufferAlignment = (int) deviceInfo(CL_DEVICE_MEM_BASE_ADDR_ALIGN) / Byte.SIZE;
        hasOutOfOrderQueues =
                (deviceInfo(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES) & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0;
        for (Defect defect : Defect.values()) {
            boolean shows = IS_JOCL || defect.guard == Defect.Guard.NONE;
            if (shows && Pattern.compile(defect.driverPattern).matcher(name).find()) {
                defects.add(defect);
            }
        }
    }

    boolean has(Defect defect) {
        return defects.contains(defect);
    }

    boolean pickOutOfOrder(Dice dice) {
        return dice.oneIn(3)
                && hasOutOfOrderQueues
                && Shape.OUT_OF_ORDER.isOn()
                && !has(Defect.OUT_OF_ORDER_QUEUES_STALL);
    }

    cl_event newUserEvent() {
        Journal.note("clCreateUserEvent");
        return clCreateUserEvent(context, null);
    }

    static long globalSize(int count) {
        return (count + GROUP_SIZE - 1L) / GROUP_SIZE * GROUP_SIZE;
    }

    static long info(cl_mem memory, int name) {
        Journal.note("clGetMemObjectInfo", name);
        return number((size, value, returned) -> clGetMemObjectInfo(memory, name, size, value, returned));
    }

    /** Not in the journal, so that polling for ever counts as a hang. */
    static long info(cl_event event, int name) {
        return number((size, value, returned) -> clGetEventInfo(event, name, size, value, returned));
    }

    static void release(cl_event event) {
        Journal.note("clReleaseEvent");
        clReleaseEvent(event);
    }

    static void completeAndRelease(cl_event gate) {
        Journal.note("clSetUserEventStatus");
        clSetUserEventStatus(gate, CL_COMPLETE);
        release(gate);
    }

    /** Another reference, for another thread. */
    static cl_event retain(cl_event event) {
        Journal.note("clRetainEvent");
        clRetainEvent(event);
        return event;
    }

    private long deviceInfo(int name) {
        return number((size, value, returned) -> clGetDeviceInfo(device, name, size, value, returned));
    }

    private static long number(Query query) {
        byte[] answer = new byte[Long.BYTES];
        long[] size = new long[1];
        query.ask(answer.length, Pointer.to(answer), size);
        ByteBuffer bytes = ByteBuffer.wrap(answer).order(ByteOrder.nativeOrder());
        return size[0] == Integer.BYTES ? bytes.getInt() : bytes.getLong();
    }

    private static String text(cl_platform_id platform, int name) {
        byte[] answer = new byte[1024];
        clGetPlatformInfo(platform, name, answer.length, Pointer.to(answer), null);
        return new String(answer, StandardCharsets.UTF_8).trim();
    }

    private interface Query {
        int ask(long size, Pointer value, long[] sizeReturned);
    }
}
