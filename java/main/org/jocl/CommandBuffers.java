package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import org.jspecify.annotations.Nullable;

/** Command buffers. */
@Topic
final class CommandBuffers {
    private CommandBuffers() {}

    /**
     * Creates a command buffer, which records commands to be run many times.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param num_queues how many leading elements of {@code queues} to use
     * @param queues the queues to record for
     * @param properties the properties, or null
     * @param errcode_ret receives the status, or null
     * @return the command buffer, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateCommandBufferKHR.html">Specification</a>
     */
    public static cl_command_buffer_khr clCreateCommandBufferKHR(
            int num_queues,
            cl_command_queue[] queues,
            @Nullable cl_command_buffer_properties_khr properties,
            int @Nullable [] errcode_ret) {
        cl_command_buffer_khr blank = new cl_command_buffer_khr();
        long token = Native.createCommandBuffer(
                num_queues, Handles.of(num_queues, queues), Flat.of(properties), errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Adds a reference to a command buffer.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainCommandBufferKHR.html">Specification</a>
     */
    public static int clRetainCommandBufferKHR(cl_command_buffer_khr command_buffer) {
        return Handles.retain(Kind.COMMAND_BUFFER, command_buffer);
    }

    /**
     * Gives up a reference to a command buffer. After the last one, calls refuse the handle.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseCommandBufferKHR.html">Specification</a>
     */
    public static int clReleaseCommandBufferKHR(cl_command_buffer_khr command_buffer) {
        return Handles.release(Kind.COMMAND_BUFFER, command_buffer);
    }

    /**
     * Ends the recording.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clFinalizeCommandBufferKHR.html">Specification</a>
     */
    public static int clFinalizeCommandBufferKHR(cl_command_buffer_khr command_buffer) {
        return Failures.noted(Native.finalizeCommandBuffer(Handles.of(command_buffer)));
    }

    /**
     * Runs a finalised command buffer.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param num_queues how many leading elements of {@code queues} to use
     * @param queues the queues to run on, or null for those that it was recorded for
     * @param command_buffer the command buffer
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueCommandBufferKHR.html">Specification</a>
     */
    public static int clEnqueueCommandBufferKHR(
            int num_queues,
            cl_command_queue @Nullable [] queues,
            cl_command_buffer_khr command_buffer,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueCommandBuffer(
                num_queues,
                Handles.of(num_queues, queues),
                Handles.of(command_buffer),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Asks about a command buffer.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetCommandBufferInfoKHR.html">Specification</a>
     */
    public static int clGetCommandBufferInfoKHR(
            cl_command_buffer_khr command_buffer,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.COMMAND_BUFFER,
                command_buffer,
                0,
                param_name,
                param_value_size,
                param_value,
                param_value_size_ret);
    }

    /**
     * Records a barrier.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandBarrierWithWaitListKHR.html">Specification</a>
     */
    public static int clCommandBarrierWithWaitListKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordBarrier(
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point));
    }

    /**
     * Records what {@link CL#clEnqueueCopyBuffer} does.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param src_buffer the source
     * @param dst_buffer the destination
     * @param src_offset the offset in the source, in bytes
     * @param dst_offset the offset in the destination, in bytes
     * @param size the size in bytes
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandCopyBufferKHR.html">Specification</a>
     */
    public static int clCommandCopyBufferKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            cl_mem src_buffer,
            cl_mem dst_buffer,
            long src_offset,
            long dst_offset,
            long size,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordCopyBuffer(
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Handles.of(src_buffer),
                Handles.of(dst_buffer),
                src_offset,
                dst_offset,
                size));
    }

    /**
     * Records what {@link CL#clEnqueueCopyBufferRect} does.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param src_buffer the source
     * @param dst_buffer the destination
     * @param src_origin where to start in the source
     * @param dst_origin where to start in the destination
     * @param region the size in bytes, rows and slices
     * @param src_row_pitch the bytes from row to row, or 0 for packed rows
     * @param src_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param dst_row_pitch the bytes from row to row, or 0 for packed rows
     * @param dst_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandCopyBufferRectKHR.html">Specification</a>
     */
    public static int clCommandCopyBufferRectKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            cl_mem src_buffer,
            cl_mem dst_buffer,
            long[] src_origin,
            long[] dst_origin,
            long[] region,
            long src_row_pitch,
            long src_slice_pitch,
            long dst_row_pitch,
            long dst_slice_pitch,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordCopyBufferRect(
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Handles.of(src_buffer),
                Handles.of(dst_buffer),
                src_origin,
                dst_origin,
                region,
                src_row_pitch,
                src_slice_pitch,
                dst_row_pitch,
                dst_slice_pitch));
    }

    /**
     * Records what {@link CL#clEnqueueCopyImage} does.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param src_image the source
     * @param dst_image the destination
     * @param src_origin where to start in the source
     * @param dst_origin where to start in the destination
     * @param region the width, height and depth in pixels
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandCopyImageKHR.html">Specification</a>
     */
    public static int clCommandCopyImageKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            cl_mem src_image,
            cl_mem dst_image,
            long[] src_origin,
            long[] dst_origin,
            long[] region,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordCopyImage(
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Handles.of(src_image),
                Handles.of(dst_image),
                src_origin,
                dst_origin,
                region));
    }

    /**
     * Records what {@link CL#clEnqueueCopyImageToBuffer} does.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param src_image the source
     * @param dst_buffer the destination
     * @param src_origin where to start in the source
     * @param region the width, height and depth in pixels
     * @param dst_offset the offset in the destination, in bytes
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandCopyImageToBufferKHR.html">Specification</a>
     */
    public static int clCommandCopyImageToBufferKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            cl_mem src_image,
            cl_mem dst_buffer,
            long[] src_origin,
            long[] region,
            long dst_offset,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordCopyImageAndBuffer(
                false,
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Handles.of(src_image),
                Handles.of(dst_buffer),
                src_origin,
                region,
                dst_offset));
    }

    /**
     * Records what {@link CL#clEnqueueCopyBufferToImage} does.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param src_buffer the source
     * @param dst_image the destination
     * @param src_offset the offset in the source, in bytes
     * @param dst_origin where to start in the destination
     * @param region the width, height and depth in pixels
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandCopyBufferToImageKHR.html">Specification</a>
     */
    public static int clCommandCopyBufferToImageKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            cl_mem src_buffer,
            cl_mem dst_image,
            long src_offset,
            long[] dst_origin,
            long[] region,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordCopyImageAndBuffer(
                true,
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Handles.of(dst_image),
                Handles.of(src_buffer),
                dst_origin,
                region,
                src_offset));
    }

    /**
     * Records what {@link CL#clEnqueueFillBuffer} does.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param buffer the buffer
     * @param pattern the pattern, which is copied during the call
     * @param pattern_size its size in bytes: a power of two up to 128
     * @param offset the offset in the buffer, in bytes
     * @param size the size in bytes
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandFillBufferKHR.html">Specification</a>
     */
    public static int clCommandFillBufferKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            cl_mem buffer,
            Pointer pattern,
            long pattern_size,
            long offset,
            long size,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordFillBuffer(
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Handles.of(buffer),
                Host.base(pattern),
                Host.offset(pattern),
                Host.extent(pattern),
                pattern_size,
                offset,
                size));
    }

    /**
     * Records what {@link CL#clEnqueueFillImage} does.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param image the image
     * @param fill_color four floats or ints, or one float for a depth image
     * @param origin the first pixel's three coordinates
     * @param region the width, height and depth in pixels
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandFillImageKHR.html">Specification</a>
     */
    public static int clCommandFillImageKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            cl_mem image,
            Pointer fill_color,
            long[] origin,
            long[] region,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordFillImage(
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Handles.of(image),
                Host.base(fill_color),
                Host.offset(fill_color),
                Host.extent(fill_color),
                origin,
                region));
    }

    /**
     * Records a launch of a kernel with its present arguments, which the command buffer keeps alive.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param kernel the kernel
     * @param work_dim the number of dimensions, 1 to 3
     * @param global_work_offset the first global ID in each dimension, or null
     * @param global_work_size the work-items in each dimension
     * @param local_work_size the size of a work-group, or null to leave it to the driver
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandNDRangeKernelKHR.html">Specification</a>
     */
    public static int clCommandNDRangeKernelKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            cl_kernel kernel,
            int work_dim,
            long @Nullable [] global_work_offset,
            long[] global_work_size,
            long @Nullable [] local_work_size,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordNdRangeKernel(
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Handles.of(kernel),
                work_dim,
                global_work_offset,
                global_work_size,
                local_work_size));
    }

    /**
     * Records a copy between shared virtual memory and direct buffers, from revision 0.9.4.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param dst_ptr the destination
     * @param src_ptr the source
     * @param size the size in bytes
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandSVMMemcpyKHR.html">Specification</a>
     */
    public static int clCommandSVMMemcpyKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            Pointer dst_ptr,
            Pointer src_ptr,
            long size,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordSvmMemcpy(
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Host.base(dst_ptr),
                Host.offset(dst_ptr),
                Host.extent(dst_ptr),
                Host.base(src_ptr),
                Host.offset(src_ptr),
                Host.extent(src_ptr),
                size));
    }

    /**
     * Records what {@link CL#clEnqueueSVMMemFill} does, from revision 0.9.4.
     *
     * <p><b>Experimental:</b> {@code cl_khr_command_buffer} still changes between revisions.
     *
     * @param command_buffer the command buffer
     * @param command_queue null, unless the command buffer has several queues
     * @param properties the properties, or null
     * @param svm_ptr a pointer into shared memory
     * @param pattern the pattern, which is copied during the call
     * @param pattern_size its size in bytes: a power of two up to 128
     * @param size the size in bytes
     * @param num_sync_points_in_wait_list how many leading elements of {@code sync_point_wait_list} to wait for
     * @param sync_point_wait_list recorded commands that must complete first, or null
     * @param sync_point receives the command's sync point, or null
     * @param mutable_handle must be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCommandSVMMemFillKHR.html">Specification</a>
     */
    public static int clCommandSVMMemFillKHR(
            cl_command_buffer_khr command_buffer,
            @Nullable cl_command_queue command_queue,
            @Nullable cl_command_properties_khr properties,
            Pointer svm_ptr,
            Pointer pattern,
            long pattern_size,
            long size,
            int num_sync_points_in_wait_list,
            int @Nullable [] sync_point_wait_list,
            int @Nullable [] sync_point,
            @Nullable cl_mutable_command_khr mutable_handle) {
        return Failures.noted(Native.recordSvmMemFill(
                Flat.head(command_buffer, command_queue, num_sync_points_in_wait_list, mutable_handle),
                Flat.of(properties),
                sync_point_wait_list,
                sync_point,
                Host.base(svm_ptr),
                Host.offset(svm_ptr),
                Host.extent(svm_ptr),
                Host.base(pattern),
                Host.offset(pattern),
                Host.extent(pattern),
                pattern_size,
                size));
    }
}
