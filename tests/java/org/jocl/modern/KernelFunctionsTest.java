package org.jocl.modern;

import static dev.ochre.testing.Checks.*;
import static org.assertj.core.api.Assertions.*;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.jocl.*;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.*;

/** Clones, sub-group queries and suggested sizes. The parameter {@code khr} picks the extension's name. */
@Tag("modern")
class KernelFunctionsTest {
    @RegisterExtension
    final TestDevice device = new TestDevice();

    @Test
    void cloneStartsWithTheArgumentsAndThenHasItsOwn() {
        device.assumeVersion(2, 1);
        cl_mem data = device.buffer(new int[] {0, 1});
        cl_kernel original = Kernels.add(device, data, 10);

        cl_kernel clone = device.own(clCloneKernel(original, null));
        Kernels.setAmount(original, 100);
        device.launch(original, 2);
        clReleaseKernel(original);
        device.launch(clone, 2);

        assertThat(device.readInts(data, 2)).containsExactly(110, 111);
    }

    @Test
    void cloneKeepsTheChecksOfItsArguments() {
        device.assumeVersion(2, 1);
        cl_kernel clone = device.own(clCloneKernel(Kernels.add(device), null));

        assertFails(CL_INVALID_MEM_OBJECT, () -> clSetKernelArg(clone, 0, 8, Pointer.to(new long[] {12345})));
        assertFails(CL_INVALID_KERNEL_ARGS, () -> device.launch(clone, 1)).hasMessageContaining("data");
    }

    @Test
    void cloneDoesNotLaunchOnAReleasedBuffer() {
        device.assumeVersion(2, 1);
        cl_mem data = device.buffer(8);
        cl_kernel clone = device.own(clCloneKernel(Kernels.add(device, data, 1), null));

        clReleaseMemObject(data);

        assertThatThrownBy(() -> device.launch(clone, 2))
                .isInstanceOf(CLException.class)
                .hasMessageContaining("released");
    }

    @Test
    void releasedKernelCannotBeCloned() {
        cl_kernel kernel = Kernels.add(device);
        clReleaseKernel(kernel);

        assertFails(CL_INVALID_KERNEL, () -> clCloneKernel(kernel, null));
    }

    private void assumeSubGroups(boolean khr) {
        if (khr) {
            device.assumeExtension("cl_khr_subgroups");
        } else {
            device.assume(device.hasVersion(2, 1) && device.number(CL_DEVICE_MAX_NUM_SUB_GROUPS) > 0, "sub-groups");
        }
    }

    private long subGroupInfo(boolean khr, cl_kernel kernel, int name, long inputSize, Pointer input) {
        long[] answer = {-1};
        long[] size = new long[1];
        if (khr) {
            clGetKernelSubGroupInfoKHR(kernel, device.id(), name, inputSize, input, 8, Pointer.to(answer), size);
        } else {
            clGetKernelSubGroupInfo(kernel, device.id(), name, inputSize, input, 8, Pointer.to(answer), size);
        }
        assertThat(size).containsExactly(Sizeof.size_t);
        return answer[0];
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void subGroupQueriesAgreeWithTheRunningKernel(boolean khr) {
        assumeSubGroups(khr);
        String source = "kernel void look(global int* seen) { seen[0] = get_max_sub_group_size(); seen[1] ="
                + " get_num_sub_groups(); }";
        cl_program program = device.source(source);
        clBuildProgram(program, 0, null, device.hasVersion(3, 0) ? "-cl-std=CL3.0" : "-cl-std=CL2.0", null, null);
        cl_kernel kernel = device.own(clCreateKernel(program, "look", null));
        cl_mem seen = device.buffer(8);
        long[] local = {64};
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(seen));
        clEnqueueNDRangeKernel(device.queue(), kernel, 1, null, local, local, 0, null, null);

        long size = subGroupInfo(khr, kernel, CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE, 8, Pointer.to(local));
        long count = subGroupInfo(khr, kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 8, Pointer.to(local));

        assertThat(device.readInts(seen, 2)).containsExactly((int) size, (int) count);
    }

    @Test
    void localSizeForASubGroupCountHasAsManyDimensionsAsAsked() {
        assumeSubGroups(false);
        cl_kernel kernel = Kernels.add(device);
        long[] local = {-1, -1, -1};

        clGetKernelSubGroupInfo(
                kernel,
                null,
                CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT,
                8,
                Pointer.to(new long[] {1}),
                16,
                Pointer.to(local),
                null);

        assertThat(local[2]).isEqualTo(-1);
        assertThat(subGroupInfo(false, kernel, CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE, 16, Pointer.to(local)))
                .isOne();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void subGroupQueryRefusesWrongInput(boolean khr) {
        assumeSubGroups(khr);
        cl_kernel kernel = Kernels.add(device);
        int name = CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE;
        Pointer local = Pointer.to(new long[] {64});

        assertFails(CL_INVALID_VALUE, () -> subGroupInfo(khr, kernel, name, 24, local))
                .hasMessageContaining("input_value");
        assertFails(CL_INVALID_VALUE, () -> subGroupInfo(khr, kernel, name, -8, local));
        assertFails(CL_INVALID_VALUE, () -> subGroupInfo(khr, kernel, name, 8, null));
        assertFails(CL_INVALID_VALUE, () -> subGroupInfo(khr, kernel, name, 0, null));
        assertFails(CL_INVALID_VALUE, () -> subGroupInfo(khr, kernel, name, 0, local));
        assertFails(CL_INVALID_VALUE, () -> subGroupInfo(khr, kernel, name, 4096, Pointer.to(new long[512])));
        clReleaseKernel(kernel);
        assertFails(CL_INVALID_KERNEL, () -> subGroupInfo(khr, kernel, name, 8, local));
    }

    @Test
    void subGroupAnswerDoesNotOverrunItsArray() {
        assumeSubGroups(false);
        cl_kernel kernel = Kernels.add(device);
        ByteBuffer memory =
                ByteBuffer.allocateDirect(8).order(ByteOrder.nativeOrder()).putLong(0, -1);

        clGetKernelSubGroupInfo(
                kernel, null, CL_KERNEL_MAX_NUM_SUB_GROUPS, 0, null, 8, Pointer.to(memory.slice(0, 4)), null);

        assertThat(memory.getInt(0)).isPositive();
        assertThat(memory.getInt(4)).isEqualTo(-1);
    }

    private void assumeSuggestions(boolean khr) {
        if (khr) {
            device.assumeExtension("cl_khr_suggested_local_work_size");
        } else {
            device.assumeVersion(3, 1);
        }
    }

    private int suggest(boolean khr, cl_kernel kernel, int dimensions, long[] global, long[] local) {
        return khr
                ? clGetKernelSuggestedLocalWorkSizeKHR(device.queue(), kernel, dimensions, null, global, local)
                : clGetKernelSuggestedLocalWorkSize(device.queue(), kernel, dimensions, null, global, local);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void suggestedSizeIsWhatALaunchUses(boolean khr) {
        assumeSuggestions(khr);
        cl_kernel kernel = device.kernel(
                "kernel void look(global int* seen) { seen[0] = get_local_size(0); seen[1] = get_local_size(1); }",
                "look");
        cl_mem seen = device.buffer(8);
        clSetKernelArg(kernel, 0, Sizeof.cl_mem, Pointer.to(seen));
        long[] global = {256, 48};
        long[] local = {-1, -1, -1};

        suggest(khr, kernel, 2, global, local);
        clEnqueueNDRangeKernel(device.queue(), kernel, 2, null, global, null, 0, null, null);

        int[] used = device.readInts(seen, 2);
        assertThat(local).containsExactly(used[0], used[1], -1);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void suggestionRefusesWrongArguments(boolean khr) {
        assumeSuggestions(khr);
        cl_kernel kernel = Kernels.add(device, device.buffer(64), 1);
        long[] global = {4, 4};

        assertFails(CL_INVALID_VALUE, () -> suggest(khr, kernel, 2, global, new long[1]))
                .hasMessageContaining("suggested_local_work_size");
        assertFails(CL_INVALID_VALUE, () -> suggest(khr, kernel, 2, global, null));
        assertThatThrownBy(() -> suggest(khr, kernel, 3, global, new long[3]))
                .isInstanceOf(CLException.class)
                .hasMessageContaining("global_work_size");
        assertFails(CL_INVALID_WORK_DIMENSION, () -> suggest(khr, kernel, 4, new long[4], new long[4]));
        assertFails(CL_INVALID_GLOBAL_WORK_SIZE, () -> suggest(khr, kernel, 1, new long[1], new long[1]));
        clReleaseKernel(kernel);
        assertFails(CL_INVALID_KERNEL, () -> suggest(khr, kernel, 2, global, new long[2]));
    }
}
