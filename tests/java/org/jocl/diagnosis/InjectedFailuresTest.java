package org.jocl.diagnosis;

import static dev.ochre.testing.Checks.bytes;
import static dev.ochre.testing.Checks.direct;
import static dev.ochre.testing.Checks.xyz;
import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.FakeDriver;
import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Failures that the CPU drivers do not give on demand. The fake library supplies the status, and any limit behind it. */
class InjectedFailuresTest {
    private static final String SOURCE = "kernel void scale(int factor) {}";

    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void eachIsExplained() {
        String printed = FakeDriver.fork(Core.class).run().succeeded().stdout();

        assertThat(printed)
                .containsPattern("no room for 64 bytes; the device has \\d+, and this context's objects hold 1000\\R")
                .containsPattern("device \".*\" does not support CL_QUEUE_PROFILING_ENABLE")
                .containsSubsequence(
                        "CL_INVALID_VALUE in clCreateBuffer: an argument is out of range, is missing, or contradicts",
                        "KernelFaultNvException: CL_KERNEL_FAULT_NV in clCreateBuffer: a kernel faulted",
                        "org.jocl.CLException: OpenCL status -777 in clCreateBuffer: ",
                        "kernel \"scale\": global size is 0 in dimension 0",
                        "CL_OUT_OF_RESOURCES in clEnqueueNDRangeKernel: kernel \"scale\": the device ran out",
                        "kernel \"scale\": local size 4 is over the device's limit of 2 in dimension 2",
                        "the affinity domain is 0x200000000000, but the device has ",
                        "kernel \"scale\" is of a program that was not built directly from source");
    }

    @Test
    void missingKindsOfSharedMemoryAreNamed() {
        device.assumeSvm();

        assertThat(FakeDriver.fork(CoarseMemory.class).run().succeeded().stdout())
                .containsSubsequence(
                        "flags has CL_MEM_SVM_FINE_GRAIN_BUFFER, which the device does not support",
                        "no device of the context has CL_DEVICE_SVM_FINE_GRAIN_SYSTEM");
    }

    private static void print(String function, int status, Runnable call) {
        setExceptionsEnabled(false);
        FakeDriver.fail(function, 1, status);
        call.run();
        System.out.println(getLastFailure());
    }

    private static void pretend(int query, long... words) {
        ByteBuffer answer = direct(words.length * Long.BYTES);
        answer.asLongBuffer().put(words);
        FakeDriver.pretend(query, bytes(answer));
    }

    static final class Core {
        private Core() {}

        public static void main(String[] args) {
            FakeDriver.connect();
            try (TestDevice device = TestDevice.open()) {
                device.buffer(1000);
                for (int status : new int[] {CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_INVALID_VALUE, -9999, -777}) {
                    print("clCreateBuffer", status, () -> clCreateBuffer(device.context(), 0, 64, null, null));
                }
                launches(device);
                limits(device);
                argumentInfo(device);
            }
        }

        private static void launches(TestDevice device) {
            cl_kernel kernel = device.kernel(SOURCE, "scale");
            clSetKernelArg(kernel, 0, 4, Pointer.to(new int[1]));
            print("clEnqueueNDRangeKernel", CL_INVALID_GLOBAL_WORK_SIZE, () -> device.launch(kernel, 0));
            print("clEnqueueNDRangeKernel", CL_OUT_OF_RESOURCES, () -> device.launch(kernel, 1));
            pretend(CL_DEVICE_MAX_WORK_ITEM_SIZES, 64, 64, 2);
            long[] size = xyz(1, 1, 4);
            print(
                    "clEnqueueNDRangeKernel",
                    CL_INVALID_WORK_ITEM_SIZE,
                    () -> clEnqueueNDRangeKernel(device.queue(), kernel, 3, null, size, size, 0, null, null));
        }

        private static void limits(TestDevice device) {
            pretend(CL_DEVICE_QUEUE_ON_HOST_PROPERTIES, 0);
            print(
                    "clCreateCommandQueue",
                    CL_INVALID_QUEUE_PROPERTIES,
                    () -> device.newQueue(CL_QUEUE_PROFILING_ENABLE));
            pretend(CL_DEVICE_PARTITION_PROPERTIES, CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN);
            cl_device_partition_property partition = new cl_device_partition_property();
            partition.addProperty(CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, Mistakes.UNKNOWN_BIT);
            print(
                    "clCreateSubDevices",
                    CL_INVALID_VALUE,
                    () -> clCreateSubDevices(device.id(), partition, 0, null, new int[1]));
        }

        private static void argumentInfo(TestDevice device) {
            cl_program[] parts = {device.source(SOURCE)};
            clCompileProgram(parts[0], 0, null, null, 0, null, null, null, null);
            cl_program linked = device.own(clLinkProgram(device.context(), 0, null, null, 1, parts, null, null, null));
            cl_kernel kernel = device.own(clCreateKernel(linked, "scale", null));
            print(
                    "clGetKernelArgInfo",
                    CL_KERNEL_ARG_INFO_NOT_AVAILABLE,
                    () -> clGetKernelArgInfo(kernel, 0, CL_KERNEL_ARG_NAME, 0, null, new long[1]));
        }
    }

    static final class CoarseMemory {
        private CoarseMemory() {}

        public static void main(String[] args) {
            FakeDriver.connect();
            pretend(CL_DEVICE_SVM_CAPABILITIES, CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
            try (TestDevice device = TestDevice.open()) {
                cl_kernel kernel = device.kernel(SOURCE, "scale");
                print(
                        "clSVMAlloc",
                        CL_INVALID_VALUE,
                        () -> clSVMAlloc(device.context(), CL_MEM_SVM_FINE_GRAIN_BUFFER, 64, 0));
                print(
                        "clSetKernelExecInfo",
                        CL_INVALID_OPERATION,
                        () -> clSetKernelExecInfo(
                                kernel, CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, 4, Pointer.to(new int[] {1})));
            }
        }
    }
}
