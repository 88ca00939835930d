package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.MapResult;
import dev.ochre.internal.result.Tokens;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Commands on buffers. */
@Topic
final class BufferCommands {
    private BufferCommands() {}

    /**
     * Reads from a buffer into host memory.
     *
     * @param command_queue the queue
     * @param buffer the buffer
     * @param blocking_read whether the call waits for the read; if not, {@code ptr} must be a direct buffer
     * @param offset the offset in the buffer, in bytes
     * @param cb the size in bytes
     * @param ptr the host memory
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueReadBuffer.html">Specification</a>
     */
    public static int clEnqueueReadBuffer(
            cl_command_queue command_queue,
            cl_mem buffer,
            boolean blocking_read,
            long offset,
            long cb,
            Pointer ptr,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Deliveries.beforeTransfer(command_queue, blocking_read, ptr, num_events_in_wait_list, event_wait_list);
        long result = Native.enqueueTransferBuffer(
                true,
                Handles.of(command_queue),
                Handles.of(buffer),
                blocking_read,
                offset,
                cb,
                Host.base(ptr),
                Host.offset(ptr),
                Host.extent(ptr),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(blocking_read, Tokens.finishEnqueue(result, event));
    }

    /**
     * Writes from host memory into a buffer.
     *
     * @param command_queue the queue
     * @param buffer the buffer
     * @param blocking_write whether the call waits for the write; if not, {@code ptr} must be a direct buffer
     * @param offset the offset in the buffer, in bytes
     * @param cb the size in bytes
     * @param ptr the host memory
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueWriteBuffer.html">Specification</a>
     */
    public static int clEnqueueWriteBuffer(
            cl_command_queue command_queue,
            cl_mem buffer,
            boolean blocking_write,
            long offset,
            long cb,
            Pointer ptr,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Deliveries.beforeTransfer(command_queue, blocking_write, ptr, num_events_in_wait_list, event_wait_list);
        long result = Native.enqueueTransferBuffer(
                false,
                Handles.of(command_queue),
                Handles.of(buffer),
                blocking_write,
                offset,
                cb,
                Host.base(ptr),
                Host.offset(ptr),
                Host.extent(ptr),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(blocking_write, Tokens.finishEnqueue(result, event));
    }

    /**
     * Reads a 2D or 3D part of a buffer into host memory.
     *
     * @param command_queue the queue
     * @param buffer the buffer
     * @param blocking_read whether the call waits for the read; if not, {@code ptr} must be a direct buffer
     * @param buffer_offset the origin in the buffer, in bytes, rows and slices
     * @param host_offset the origin in host memory, in bytes, rows and slices
     * @param region the size in bytes, rows and slices
     * @param buffer_row_pitch the bytes from row to row, or 0 for packed rows
     * @param buffer_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param host_row_pitch the bytes from row to row, or 0 for packed rows
     * @param host_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param ptr the host memory
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueReadBufferRect.html">Specification</a>
     */
    public static int clEnqueueReadBufferRect(
            cl_command_queue command_queue,
            cl_mem buffer,
            boolean blocking_read,
            long[] buffer_offset,
            long[] host_offset,
            long[] region,
            long buffer_row_pitch,
            long buffer_slice_pitch,
            long host_row_pitch,
            long host_slice_pitch,
            Pointer ptr,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Deliveries.beforeTransfer(command_queue, blocking_read, ptr, num_events_in_wait_list, event_wait_list);
        long result = Native.enqueueTransferRect(
                true,
                Handles.of(command_queue),
                Handles.of(buffer),
                blocking_read,
                buffer_offset,
                host_offset,
                region,
                buffer_row_pitch,
                buffer_slice_pitch,
                host_row_pitch,
                host_slice_pitch,
                Host.base(ptr),
                Host.offset(ptr),
                Host.extent(ptr),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(blocking_read, Tokens.finishEnqueue(result, event));
    }

    /**
     * Writes from host memory into a 2D or 3D part of a buffer.
     *
     * @param command_queue the queue
     * @param buffer the buffer
     * @param blocking_write whether the call waits for the write; if not, {@code ptr} must be a direct buffer
     * @param buffer_offset the origin in the buffer, in bytes, rows and slices
     * @param host_offset the origin in host memory, in bytes, rows and slices
     * @param region the size in bytes, rows and slices
     * @param buffer_row_pitch the bytes from row to row, or 0 for packed rows
     * @param buffer_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param host_row_pitch the bytes from row to row, or 0 for packed rows
     * @param host_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param ptr the host memory
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueWriteBufferRect.html">Specification</a>
     */
    public static int clEnqueueWriteBufferRect(
            cl_command_queue command_queue,
            cl_mem buffer,
            boolean blocking_write,
            long[] buffer_offset,
            long[] host_offset,
            long[] region,
            long buffer_row_pitch,
            long buffer_slice_pitch,
            long host_row_pitch,
            long host_slice_pitch,
            Pointer ptr,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Deliveries.beforeTransfer(command_queue, blocking_write, ptr, num_events_in_wait_list, event_wait_list);
        long result = Native.enqueueTransferRect(
                false,
                Handles.of(command_queue),
                Handles.of(buffer),
                blocking_write,
                buffer_offset,
                host_offset,
                region,
                buffer_row_pitch,
                buffer_slice_pitch,
                host_row_pitch,
                host_slice_pitch,
                Host.base(ptr),
                Host.offset(ptr),
                Host.extent(ptr),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(blocking_write, Tokens.finishEnqueue(result, event));
    }

    /**
     * Copies between buffers.
     *
     * @param command_queue the queue
     * @param src_buffer the source
     * @param dst_buffer the destination
     * @param src_offset the offset in the source, in bytes
     * @param dst_offset the offset in the destination, in bytes
     * @param cb the size in bytes
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueCopyBuffer.html">Specification</a>
     */
    public static int clEnqueueCopyBuffer(
            cl_command_queue command_queue,
            cl_mem src_buffer,
            cl_mem dst_buffer,
            long src_offset,
            long dst_offset,
            long cb,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueCopyBuffer(
                Handles.of(command_queue),
                Handles.of(src_buffer),
                Handles.of(dst_buffer),
                src_offset,
                dst_offset,
                cb,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Copies a 2D or 3D part between buffers.
     *
     * @param command_queue the queue
     * @param src_buffer the source
     * @param dst_buffer the destination
     * @param src_origin where to start in the source
     * @param dst_origin where to start in the destination
     * @param region the size in bytes, rows and slices
     * @param src_row_pitch the bytes from row to row, or 0 for packed rows
     * @param src_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param dst_row_pitch the bytes from row to row, or 0 for packed rows
     * @param dst_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueCopyBufferRect.html">Specification</a>
     */
    public static int clEnqueueCopyBufferRect(
            cl_command_queue command_queue,
            cl_mem src_buffer,
            cl_mem dst_buffer,
            long[] src_origin,
            long[] dst_origin,
            long[] region,
            long src_row_pitch,
            long src_slice_pitch,
            long dst_row_pitch,
            long dst_slice_pitch,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueCopyBufferRect(
                Handles.of(command_queue),
                Handles.of(src_buffer),
                Handles.of(dst_buffer),
                src_origin,
                dst_origin,
                region,
                src_row_pitch,
                src_slice_pitch,
                dst_row_pitch,
                dst_slice_pitch,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Fills part of a buffer with a pattern.
     *
     * @param command_queue the queue
     * @param buffer the buffer
     * @param pattern the pattern, which is copied during the call
     * @param pattern_size its size in bytes: a power of two up to 128
     * @param offset the offset in the buffer, in bytes
     * @param size the size in bytes
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueFillBuffer.html">Specification</a>
     */
    public static int clEnqueueFillBuffer(
            cl_command_queue command_queue,
            cl_mem buffer,
            Pointer pattern,
            long pattern_size,
            long offset,
            long size,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueFillBuffer(
                Handles.of(command_queue),
                Handles.of(buffer),
                Host.base(pattern),
                Host.offset(pattern),
                Host.extent(pattern),
                pattern_size,
                offset,
                size,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Maps up to 2 GiB of a buffer into host memory, without a copy where the driver needs none.
     *
     * @param command_queue the queue
     * @param buffer the buffer
     * @param blocking_map whether the call waits until the memory may be used
     * @param map_flags a set of {@code CL_MAP_*} flags
     * @param offset the offset in the buffer, in bytes
     * @param cb the size in bytes
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @param errcode_ret receives the status, or null
     * @return a direct, big-endian buffer, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueMapBuffer.html">Specification</a>
     */
    public static ByteBuffer clEnqueueMapBuffer(
            cl_command_queue command_queue,
            cl_mem buffer,
            boolean blocking_map,
            long map_flags,
            long offset,
            long cb,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event,
            int @Nullable [] errcode_ret) {
        long[] results = new long[MapResult.COUNT];
        ByteBuffer mapped = Flat.mapped(
                Native.enqueueMapBuffer(
                        Handles.of(command_queue),
                        Handles.of(buffer),
                        blocking_map,
                        map_flags,
                        offset,
                        cb,
                        num_events_in_wait_list,
                        Handles.events(num_events_in_wait_list, event_wait_list),
                        Handles.blank(event),
                        results,
                        errcode_ret),
                results,
                event);
        return Deliveries.afterMap(blocking_map, mapped);
    }

    /**
     * Ends a mapping. Unless the device is a CPU, the limit of the buffer that the map returned drops to 0.
     *
     * @param command_queue the queue
     * @param memobj the memory object
     * @param mapped_ptr the buffer that the map returned, or a duplicate
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueUnmapMemObject.html">Specification</a>
     */
    public static int clEnqueueUnmapMemObject(
            cl_command_queue command_queue,
            cl_mem memobj,
            ByteBuffer mapped_ptr,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueUnmap(
                Handles.of(command_queue),
                Handles.of(memobj),
                mapped_ptr,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }
}
