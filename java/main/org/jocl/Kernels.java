package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Kernels. */
@Topic
final class Kernels {
    private Kernels() {}

    /**
     * Creates a kernel of a built program.
     *
     * @param program the program
     * @param kernel_name the kernel function's name
     * @param errcode_ret receives the status, or null
     * @return the kernel, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateKernel.html">Specification</a>
     */
    public static cl_kernel clCreateKernel(cl_program program, String kernel_name, int @Nullable [] errcode_ret) {
        cl_kernel blank = new cl_kernel();
        long token = Native.createKernel(Handles.of(program), Native.utf8(kernel_name), errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates all kernels of a built program.
     *
     * @param program the program
     * @param num_kernels the room in {@code kernels}
     * @param kernels receives the kernels, or null
     * @param num_kernels_ret receives their number, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateKernelsInProgram.html">Specification</a>
     */
    public static int clCreateKernelsInProgram(
            cl_program program, int num_kernels, cl_kernel @Nullable [] kernels, int @Nullable [] num_kernels_ret) {
        long[] tokens = Handles.room(kernels);
        return Handles.listed(
                Native.createKernelsInProgram(Handles.of(program), num_kernels, tokens, num_kernels_ret),
                Kind.KERNEL,
                tokens,
                kernels);
    }

    /**
     * Copies a kernel with its arguments (OpenCL 2.1).
     *
     * @param source_kernel the kernel to copy
     * @param errcode_ret receives the status, or null
     * @return the kernel, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCloneKernel.html">Specification</a>
     */
    public static cl_kernel clCloneKernel(cl_kernel source_kernel, int @Nullable [] errcode_ret) {
        cl_kernel blank = new cl_kernel();
        long token = Native.cloneKernel(Handles.of(source_kernel), errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Adds a reference to a kernel.
     *
     * @param kernel the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainKernel.html">Specification</a>
     */
    public static int clRetainKernel(cl_kernel kernel) {
        return Handles.retain(Kind.KERNEL, kernel);
    }

    /**
     * Gives up a reference to a kernel. After the last one, calls refuse the handle.
     *
     * @param kernel the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseKernel.html">Specification</a>
     */
    public static int clReleaseKernel(cl_kernel kernel) {
        return Handles.release(Kind.KERNEL, kernel);
    }

    /**
     * Sets an argument, after checking it against the kernel's signature. The value is copied during the call.
     *
     * @param kernel the kernel
     * @param arg_index the argument's index
     * @param arg_size the value's size in bytes, or the size of local memory
     * @param arg_value a pointer to the value or to a handle; null for local memory or a NULL buffer
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetKernelArg.html">Specification</a>
     */
    public static int clSetKernelArg(cl_kernel kernel, int arg_index, long arg_size, @Nullable Pointer arg_value) {
        return Failures.noted(KernelCalls.setArgument(Handles.of(kernel), arg_index, arg_size, arg_value));
    }

    /**
     * Sets an argument to shared virtual memory (OpenCL 2.0).
     *
     * @param kernel the kernel
     * @param arg_index the argument's index
     * @param arg_value a pointer into the memory, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetKernelArgSVMPointer.html">Specification</a>
     */
    public static int clSetKernelArgSVMPointer(cl_kernel kernel, int arg_index, @Nullable Pointer arg_value) {
        return Failures.noted(Native.setKernelArgShared(
                false,
                Handles.of(kernel),
                arg_index,
                Host.base(arg_value),
                Host.offset(arg_value),
                Host.extent(arg_value)));
    }

    /**
     * Tells a kernel more about how it runs, such as the shared memory that it reaches through pointers (OpenCL 2.0).
     *
     * @param kernel the kernel
     * @param param_name a {@code CL_KERNEL_EXEC_INFO_*} constant
     * @param param_value_size the value's size in bytes
     * @param param_value the value
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetKernelExecInfo.html">Specification</a>
     */
    public static int clSetKernelExecInfo(
            cl_kernel kernel, int param_name, long param_value_size, Pointer param_value) {
        return Failures.noted(Native.setKernelExecInfo(
                Handles.of(kernel),
                param_name,
                param_value_size,
                Host.base(param_value),
                Host.offset(param_value),
                Host.extent(param_value)));
    }

    /**
     * Asks about a kernel.
     *
     * @param kernel the kernel
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetKernelInfo.html">Specification</a>
     */
    public static int clGetKernelInfo(
            cl_kernel kernel,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(QueryTopic.KERNEL, kernel, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Asks about a kernel's parameter.
     *
     * @param kernel the kernel
     * @param arg_indx the parameter's index
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetKernelArgInfo.html">Specification</a>
     */
    public static int clGetKernelArgInfo(
            cl_kernel kernel,
            int arg_indx,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.ARGUMENT, kernel, arg_indx, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Asks how a kernel runs on a device.
     *
     * @param kernel the kernel
     * @param device the device, or null if the kernel has only one
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetKernelWorkGroupInfo.html">Specification</a>
     */
    public static int clGetKernelWorkGroupInfo(
            cl_kernel kernel,
            @Nullable cl_device_id device,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.WORK_GROUP,
                kernel,
                Handles.of(device),
                param_name,
                param_value_size,
                param_value,
                param_value_size_ret);
    }

    /**
     * Asks about a kernel's sub-groups (OpenCL 2.1).
     *
     * @param kernel the kernel
     * @param device the device, or null if the kernel has only one
     * @param param_name what to ask for
     * @param input_value_size the input's size in bytes
     * @param input_value the query's input, or null
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetKernelSubGroupInfo.html">Specification</a>
     */
    public static int clGetKernelSubGroupInfo(
            cl_kernel kernel,
            @Nullable cl_device_id device,
            int param_name,
            long input_value_size,
            @Nullable Pointer input_value,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        Object base = Host.base(param_value);
        long result = Native.getKernelSubGroupInfo(
                false,
                Handles.of(kernel),
                Handles.of(device),
                param_name,
                input_value_size,
                Host.base(input_value),
                Host.offset(input_value),
                Host.extent(input_value),
                param_value_size,
                base,
                Host.offset(param_value),
                Host.extent(param_value));
        return Query.answered(result, param_value, base, param_value_size_ret);
    }

    /**
     * Asks about a kernel's sub-groups ({@code cl_khr_subgroups}).
     *
     * @param in_kernel the kernel
     * @param in_device the device, or null if the kernel has only one
     * @param param_name what to ask for
     * @param input_value_size the input's size in bytes
     * @param input_value the query's input, or null
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetKernelSubGroupInfoKHR.html">Specification</a>
     */
    public static int clGetKernelSubGroupInfoKHR(
            cl_kernel in_kernel,
            @Nullable cl_device_id in_device,
            int param_name,
            long input_value_size,
            @Nullable Pointer input_value,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        Object base = Host.base(param_value);
        long result = Native.getKernelSubGroupInfo(
                true,
                Handles.of(in_kernel),
                Handles.of(in_device),
                param_name,
                input_value_size,
                Host.base(input_value),
                Host.offset(input_value),
                Host.extent(input_value),
                param_value_size,
                base,
                Host.offset(param_value),
                Host.extent(param_value));
        return Query.answered(result, param_value, base, param_value_size_ret);
    }

    /**
     * Asks for the local size that a launch without one would use (OpenCL 3.1).
     *
     * @param command_queue the queue
     * @param kernel the kernel
     * @param work_dim the number of dimensions, 1 to 3
     * @param global_work_offset the first global ID in each dimension, or null
     * @param global_work_size the work-items in each dimension
     * @param suggested_local_work_size receives the size in each dimension
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/latest/docs/man/html/clGetKernelSuggestedLocalWorkSize.html">Specification</a>
     */
    public static int clGetKernelSuggestedLocalWorkSize(
            cl_command_queue command_queue,
            cl_kernel kernel,
            int work_dim,
            long @Nullable [] global_work_offset,
            long[] global_work_size,
            long[] suggested_local_work_size) {
        return Failures.noted(Native.getKernelSuggestedLocalWorkSize(
                false,
                Handles.of(command_queue),
                Handles.of(kernel),
                work_dim,
                global_work_offset,
                global_work_size,
                suggested_local_work_size));
    }

    /**
     * Asks for the local size that a launch without one would use ({@code cl_khr_suggested_local_work_size}).
     *
     * @param command_queue the queue
     * @param kernel the kernel
     * @param work_dim the number of dimensions, 1 to 3
     * @param global_work_offset the first global ID in each dimension, or null
     * @param global_work_size the work-items in each dimension
     * @param suggested_local_work_size receives the size in each dimension
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetKernelSuggestedLocalWorkSizeKHR.html">Specification</a>
     */
    public static int clGetKernelSuggestedLocalWorkSizeKHR(
            cl_command_queue command_queue,
            cl_kernel kernel,
            int work_dim,
            long @Nullable [] global_work_offset,
            long[] global_work_size,
            long[] suggested_local_work_size) {
        return Failures.noted(Native.getKernelSuggestedLocalWorkSize(
                true,
                Handles.of(command_queue),
                Handles.of(kernel),
                work_dim,
                global_work_offset,
                global_work_size,
                suggested_local_work_size));
    }

    /**
     * Launches a kernel with its present arguments.
     *
     * @param command_queue the queue
     * @param kernel the kernel
     * @param work_dim the number of dimensions, 1 to 3
     * @param global_work_offset the first global ID in each dimension, or null
     * @param global_work_size the work-items in each dimension
     * @param local_work_size the size of a work-group, or null to leave it to the driver
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueNDRangeKernel.html">Specification</a>
     */
    public static int clEnqueueNDRangeKernel(
            cl_command_queue command_queue,
            cl_kernel kernel,
            int work_dim,
            long @Nullable [] global_work_offset,
            long[] global_work_size,
            long @Nullable [] local_work_size,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = KernelCalls.enqueue(
                Handles.of(command_queue),
                Handles.of(kernel),
                work_dim,
                global_work_offset,
                global_work_size,
                local_work_size,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Launches a kernel with one work-item.
     *
     * @param command_queue the queue
     * @param kernel the kernel
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueTask.html">Specification</a>
     * @deprecated Use {@link CL#clEnqueueNDRangeKernel} with sizes of 1.
     */
    @Deprecated
    public static int clEnqueueTask(
            cl_command_queue command_queue,
            cl_kernel kernel,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueTask(
                Handles.of(command_queue),
                Handles.of(kernel),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Runs a Java function as a command, and waits for it unless a user event of the context is open.
     *
     * @param command_queue the queue
     * @param user_func the function
     * @param args the object to hand to it, or null
     * @param cb_args ignored
     * @param num_mem_objects how many leading elements of {@code mem_list} to use
     * @param mem_list buffers that the command counts as using, or null
     * @param args_mem_loc ignored
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueNativeKernel.html">Specification</a>
     */
    public static int clEnqueueNativeKernel(
            cl_command_queue command_queue,
            EnqueueNativeKernelFunction user_func,
            @Nullable Object args,
            long cb_args,
            int num_mem_objects,
            cl_mem @Nullable [] mem_list,
            Pointer @Nullable [] args_mem_loc,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueNativeKernel(
                Handles.of(command_queue),
                Upcalls.of(user_func, args),
                num_mem_objects,
                Handles.of(num_mem_objects, withBlanksForNulls(mem_list)),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(true, Tokens.finishEnqueue(result, event));
    }

    private static cl_mem @Nullable [] withBlanksForNulls(cl_mem @Nullable [] buffers) {
        return buffers == null
                ? null
                : Arrays.stream(buffers)
                        .map(buffer -> Objects.requireNonNullElseGet(buffer, cl_mem::new))
                        .toArray(cl_mem[]::new);
    }
}
