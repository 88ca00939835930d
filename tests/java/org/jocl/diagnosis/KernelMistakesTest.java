package org.jocl.diagnosis;

import static dev.ochre.testing.Checks.xyz;
import static dev.ochre.testing.TestDevice.image2d;
import static dev.ochre.testing.TestDevice.rgba8;
import static org.jocl.CL.*;

import java.util.List;
import org.jocl.*;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

class KernelMistakesTest extends Mistakes {
    private static final String SOURCE = """
        typedef struct { int a, b; } Pair;
        kernel void scale(global float* data, int count) { if (count > 0) data[0] *= 2; }
        kernel void other(local int* scratch, Pair pair) { scratch[0] = pair.a; }
        __attribute__((reqd_work_group_size(4, 1, 1))) kernel void fixed() {}
        """;

    @TestFactory
    List<DynamicTest> arguments() {
        cl_kernel kernel = kernel("scale");
        cl_kernel other = kernel("other");
        cl_mem released = device.buffer(4);
        clReleaseMemObject(released);
        cl_mem foreign = device.own(clCreateBuffer(device.newContext(), 0, 4, null, null));
        Pointer number = Pointer.to(new long[] {0x3039});
        return List.of(
                refused(
                        CL_INVALID_ARG_INDEX,
                        "kernel \"scale\" has 2 arguments, so there is no index 2",
                        () -> clSetKernelArg(kernel, 2, 4, number)),
                refused(
                        CL_INVALID_ARG_SIZE,
                        "kernel \"scale\": argument 1 (int count) has 4 bytes, but arg_size is 8",
                        () -> clSetKernelArg(kernel, 1, 8, number)),
                refused(
                        CL_INVALID_ARG_VALUE,
                        "kernel \"scale\": argument 1 (int count) was given a null arg_value",
                        () -> clSetKernelArg(kernel, 1, 4, null)),
                refused(
                        CL_INVALID_MEM_OBJECT,
                        "kernel \"scale\": argument 0 (global float* data) was given 0x3039, which is not a live"
                                + " cl_mem",
                        () -> clSetKernelArg(kernel, 0, 8, number)),
                refused(
                        CL_INVALID_MEM_OBJECT,
                        "kernel \"scale\": argument 0 (global float* data) is a cl_mem that was released",
                        () -> set(kernel, released)),
                refused(
                        CL_INVALID_MEM_OBJECT,
                        "kernel \"scale\": argument 0 (global float* data) was given an object of another context",
                        () -> set(kernel, foreign)),
                refused(
                        CL_INVALID_MEM_OBJECT,
                        "kernel \"scale\": argument 0 (global float* data) cannot take what it was given:"
                                + " cl_command_queue",
                        () -> clSetKernelArg(kernel, 0, 8, Pointer.to(device.queue()))),
                refused(
                        CL_INVALID_ARG_VALUE,
                        "kernel \"other\": argument 0 (local int* scratch) is local memory, so arg_value must be null",
                        () -> clSetKernelArg(other, 0, 8, number)),
                rejected("kernel \"other\": argument 1 (Pair pair) … 4…", () -> clSetKernelArg(other, 1, 4, number)));
    }

    @TestFactory
    List<DynamicTest> imageAccess() {
        device.assumeImages();
        cl_kernel kernel = device.kernel("kernel void look(read_only image2d_t picture) {}", "look");
        cl_mem image =
                device.own(clCreateImage(device.context(), CL_MEM_WRITE_ONLY, rgba8(), image2d(4, 4), null, null));
        return List.of(rejected(
                "kernel \"look\": argument 0 (image2d_t picture) is read_only, but the image was created with"
                        + " CL_MEM_WRITE_ONLY",
                () -> set(kernel, image)));
    }

    @TestFactory
    List<DynamicTest> launchesWithBadArguments() {
        cl_kernel half = kernel("scale");
        set(half, device.buffer(4));
        cl_kernel orphan = ready();
        cl_mem released = device.buffer(4);
        set(orphan, released);
        clReleaseMemObject(released);
        cl_kernel greedy = kernel("other");
        clSetKernelArg(greedy, 1, 8, Pointer.to(new int[2]));
        return List.of(
                refused(
                        CL_INVALID_KERNEL_ARGS,
                        "kernel \"scale\": argument 1 (int count) was never set",
                        () -> device.launch(half, 1)),
                refused(
                        CL_INVALID_KERNEL_ARGS,
                        "kernel \"scale\": argument 0 (global float* data) was released after it was set",
                        () -> device.launch(orphan, 1)),
                refused(
                        CL_OUT_OF_RESOURCES,
                        "kernel \"other\" needs … bytes of local memory, but the device has "
                                + device.number(CL_DEVICE_LOCAL_MEM_SIZE),
                        () -> {
                            clSetKernelArg(greedy, 0, 1L << 30, null);
                            device.launch(greedy, 1);
                        }));
    }

    @TestFactory
    List<DynamicTest> workSizes() {
        cl_kernel kernel = ready();
        cl_kernel fixed = kernel("fixed");
        long most = device.number(CL_DEVICE_MAX_WORK_GROUP_SIZE);
        return List.of(
                rejected(
                        "kernel \"scale\": global size 100 is not a multiple of local size 16 in dimension 0",
                        () -> launch(kernel, xyz(100, 1, 1), xyz(16, 1, 1))),
                rejected(
                        "kernel \"scale\": local size [" + most + ", 2, 1] has " + 2 * most
                                + " work-items, but the device runs at most … in a group of this kernel",
                        () -> launch(kernel, xyz(most, 2, 1), xyz(most, 2, 1))),
                rejected(
                        "kernel \"fixed\": the kernel requires the local size [4, 1, 1], but [2, 1, 1] was given",
                        () -> launch(fixed, xyz(8, 1, 1), xyz(2, 1, 1))),
                rejected(
                        "kernel \"fixed\": the kernel requires the local size [4, 1, 1], but none was given",
                        () -> launch(fixed, xyz(8, 1, 1), null)),
                rejected("kernel \"scale\": global size is 0 in dimension 1", () -> launch(kernel, xyz(8, 0, 1), null)),
                refused(
                        CL_INVALID_WORK_DIMENSION,
                        "work_dim is 4, not 1, 2 or 3",
                        () -> launch(kernel, new long[] {1, 1, 1, 1}, null)),
                refused(
                        CL_INVALID_GLOBAL_WORK_SIZE,
                        "global_work_size[1] is negative (-1)",
                        () -> launch(kernel, xyz(1, -1, 1), null)),
                refused(
                        CL_INVALID_GLOBAL_WORK_SIZE,
                        "global size … has more work-items than can be counted",
                        () -> launch(kernel, xyz(1L << 40, 1L << 40, 1), null)),
                refused(
                        CL_INVALID_WORK_GROUP_SIZE,
                        "local size [0, 1, 1] is empty or too large to count",
                        () -> launch(kernel, xyz(8, 1, 1), xyz(0, 1, 1))),
                refused(
                        CL_INVALID_WORK_GROUP_SIZE,
                        "local_work_size has 1 elements, but the call needs 3",
                        () -> launch(kernel, xyz(8, 1, 1), new long[] {1})));
    }

    @TestFactory
    List<DynamicTest> sharedMemory() {
        Pointer block = device.svm(64);
        cl_kernel kernel = kernel("scale");
        Pointer yes = Pointer.to(new long[] {1});
        return List.of(
                rejected(
                        "param_name is 0x7777, which is not a cl_kernel_exec_info",
                        () -> clSetKernelExecInfo(kernel, UNKNOWN_KEY, 4, yes)),
                rejected(
                        "no device of the context has CL_DEVICE_SVM_FINE_GRAIN_SYSTEM",
                        () -> clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, yes)),
                rejected(
                        "pointer 0 of param_value is not shared memory of this context",
                        () -> clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, 8, yes)),
                refused(
                        CL_INVALID_ARG_VALUE,
                        "kernel \"scale\": argument 1 (int count) is not a global or constant pointer",
                        () -> clSetKernelArgSVMPointer(kernel, 1, block)));
    }

    @TestFactory
    List<DynamicTest> subGroups() {
        device.assume(device.hasVersion(2, 1) && device.number(CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0, "sub-groups");
        cl_kernel kernel = kernel("scale");
        Pointer words = Pointer.to(new long[] {1, 1, 1, 1});
        return List.of(
                rejected(
                        "input_value_size is 0, but CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE takes a local size of 8, 16"
                                + " or 24 bytes",
                        () -> clGetKernelSubGroupInfo(
                                kernel, device.id(), CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 0, null, 8, words, null)),
                rejected(
                        "param_value_size is 4, but the answer has 8 bytes",
                        () -> clGetKernelSubGroupInfo(
                                kernel, device.id(), CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, null, 4, words, null)));
    }

    private cl_kernel kernel(String name) {
        return device.kernel(SOURCE, name);
    }

    /** The kernel "scale", with all arguments set. */
    private cl_kernel ready() {
        cl_kernel kernel = kernel("scale");
        set(kernel, device.buffer(4));
        clSetKernelArg(kernel, 1, 4, Pointer.to(new int[1]));
        return kernel;
    }

    private static void set(cl_kernel kernel, cl_mem first) {
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(first));
    }

    private void launch(cl_kernel kernel, long[] global, long[] local) {
        clEnqueueNDRangeKernel(device.queue(), kernel, global.length, null, global, local, 0, null, null);
        clFinish(device.queue());
    }
}
