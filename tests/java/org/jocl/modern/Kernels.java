package org.jocl.modern;

import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import org.jocl.*;

/** The kernel that these tests share, and what they ask of events. */
final class Kernels {
    private static final String ADD =
            "kernel void add(global int* data, int amount) { data[get_global_id(0)] += amount; }";

    private Kernels() {}

    /** A kernel with no arguments set. */
    static cl_kernel add(TestDevice device) {
        return device.kernel(ADD, "add");
    }

    static cl_kernel add(TestDevice device, cl_mem data, int amount) {
        cl_kernel kernel = add(device);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(data));
        setAmount(kernel, amount);
        return kernel;
    }

    static void setAmount(cl_kernel kernel, int amount) {
        clSetKernelArg(kernel, 1, Sizeof.cl_int, Pointer.to(new int[] {amount}));
    }

    static long eventInfo(cl_event event, int name) {
        return TestDevice.number((size, value, returned) -> clGetEventInfo(event, name, size, value, returned));
    }

    static cl_event[] list(cl_event event) {
        return new cl_event[] {event};
    }
}
