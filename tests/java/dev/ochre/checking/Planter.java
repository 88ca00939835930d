package dev.ochre.checking;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.jocl.CL.*;

import dev.ochre.error.FindingException;
import dev.ochre.error.StrayReadException;
import dev.ochre.error.StrayWriteException;
import dev.ochre.testing.TestDevice;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.random.RandomGenerator;
import java.util.stream.Collectors;
import org.jocl.Pointer;
import org.jocl.cl_kernel;
import org.jocl.cl_mem;
import org.jocl.cl_program;

/** Plants single accesses in buffers of many types and sizes, and checks what is reported of each. */
final class Planter {
    record Type(String name, int bytes) {}

    static final List<Type> TYPES = List.of(
            new Type("uchar", 1),
            new Type("short", 2),
            new Type("float", 4),
            new Type("long", 8),
            new Type("int4", 16),
            new Type("long16", 128));

    private final TestDevice device;
    private final cl_program program;
    private final Map<String, cl_kernel> kernels = new HashMap<>();
    private final cl_mem result;

    Planter(TestDevice device) {
        this.device = device;
        this.program = device.program(
                TYPES.stream().map(type -> """
                    kernel void write_T(global T* data, int at, global T* result) { data[at] = (T) (1); }
                    kernel void read_T(global T* data, int at, global T* result) { result[0] = data[at]; }
                    """.replace("T", type.name)).collect(Collectors.joining()));
        this.result = device.buffer(128);
    }

    /** Often one that ends at or near the end of a page. */
    static int length(RandomGenerator random, Type type) {
        int page = 4096 / type.bytes;
        return random.nextBoolean() ? random.nextInt(1, 3000) : page * random.nextInt(1, 4) + random.nextInt(-1, 2);
    }

    /** An index up to {@code reach} elements outside, or now and then one inside. */
    static int index(RandomGenerator random, int length, int reach) {
        int distance = random.nextInt(Math.max(1, reach >> random.nextInt(32 - Integer.numberOfLeadingZeros(reach))));
        return switch (random.nextInt(5)) {
            case 0 -> random.nextBoolean() ? length - 1 : random.nextInt(length);
            case 1, 2 -> -1 - distance;
            default -> (int) Math.min(Integer.MAX_VALUE, (long) length + distance);
        };
    }

    void plant(boolean writes, Type type, int length, int index) {
        String name = (writes ? "write_" : "read_") + type.name;
        cl_kernel kernel = kernels.computeIfAbsent(name, key -> device.own(clCreateKernel(program, key, null)));
        byte[] zeros = new byte[length * type.bytes];
        cl_mem data = clCreateBuffer(device.context(), CL_MEM_COPY_HOST_PTR, zeros.length, Pointer.to(zeros), null);
        Throwable thrown = catchThrowable(() -> device.launch(WithChecks.with(kernel, data, index, result), 1));
        clReleaseMemObject(data);

        String planted = "%s at %d of %d".formatted(name, index, length);
        if (index >= 0 && index < length) {
            assertThat(thrown).as(planted).isNull();
            return;
        }
        assertThat(thrown)
                .as(planted)
                .isInstanceOf(writes ? StrayWriteException.class : StrayReadException.class)
                .hasMessage(
                        "kernel \"%s\" %s element %d of argument 0 (global %s* data), which has %d element%s",
                        name, writes ? "wrote" : "read", index, type.name, length, length == 1 ? "" : "s");
        assertThat(((FindingException) thrown).getFinding().index()).isEqualTo(index);
    }
}
