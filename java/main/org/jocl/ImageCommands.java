package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.MapResult;
import dev.ochre.internal.result.Tokens;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Commands on images. */
@Topic
final class ImageCommands {
    private ImageCommands() {}

    /**
     * Reads from an image into host memory.
     *
     * @param command_queue the queue
     * @param image the image
     * @param blocking_read whether the call waits for the read; if not, {@code ptr} must be a direct buffer
     * @param origin the first pixel's three coordinates
     * @param region the width, height and depth in pixels
     * @param row_pitch the bytes from row to row, or 0 for packed rows
     * @param slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param ptr the host memory
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueReadImage.html">Specification</a>
     */
    public static int clEnqueueReadImage(
            cl_command_queue command_queue,
            cl_mem image,
            boolean blocking_read,
            long[] origin,
            long[] region,
            long row_pitch,
            long slice_pitch,
            Pointer ptr,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Deliveries.beforeTransfer(command_queue, blocking_read, ptr, num_events_in_wait_list, event_wait_list);
        long result = Native.enqueueTransferImage(
                true,
                Handles.of(command_queue),
                Handles.of(image),
                blocking_read,
                origin,
                region,
                row_pitch,
                slice_pitch,
                Host.base(ptr),
                Host.offset(ptr),
                Host.extent(ptr),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(blocking_read, Tokens.finishEnqueue(result, event));
    }

    /**
     * Writes from host memory into an image.
     *
     * @param command_queue the queue
     * @param image the image
     * @param blocking_write whether the call waits for the write; if not, {@code ptr} must be a direct buffer
     * @param origin the first pixel's three coordinates
     * @param region the width, height and depth in pixels
     * @param input_row_pitch the bytes from row to row, or 0 for packed rows
     * @param input_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param ptr the host memory
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueWriteImage.html">Specification</a>
     */
    public static int clEnqueueWriteImage(
            cl_command_queue command_queue,
            cl_mem image,
            boolean blocking_write,
            long[] origin,
            long[] region,
            long input_row_pitch,
            long input_slice_pitch,
            Pointer ptr,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Deliveries.beforeTransfer(command_queue, blocking_write, ptr, num_events_in_wait_list, event_wait_list);
        long result = Native.enqueueTransferImage(
                false,
                Handles.of(command_queue),
                Handles.of(image),
                blocking_write,
                origin,
                region,
                input_row_pitch,
                input_slice_pitch,
                Host.base(ptr),
                Host.offset(ptr),
                Host.extent(ptr),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(blocking_write, Tokens.finishEnqueue(result, event));
    }

    /**
     * Copies between images of one format.
     *
     * @param command_queue the queue
     * @param src_image the source
     * @param dst_image the destination
     * @param src_origin where to start in the source
     * @param dst_origin where to start in the destination
     * @param region the width, height and depth in pixels
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueCopyImage.html">Specification</a>
     */
    public static int clEnqueueCopyImage(
            cl_command_queue command_queue,
            cl_mem src_image,
            cl_mem dst_image,
            long[] src_origin,
            long[] dst_origin,
            long[] region,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueCopyImage(
                Handles.of(command_queue),
                Handles.of(src_image),
                Handles.of(dst_image),
                src_origin,
                dst_origin,
                region,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Copies pixels from an image into a buffer, tightly packed.
     *
     * @param command_queue the queue
     * @param src_image the source
     * @param dst_buffer the destination
     * @param src_origin where to start in the source
     * @param region the width, height and depth in pixels
     * @param dst_offset the offset in the destination, in bytes
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueCopyImageToBuffer.html">Specification</a>
     */
    public static int clEnqueueCopyImageToBuffer(
            cl_command_queue command_queue,
            cl_mem src_image,
            cl_mem dst_buffer,
            long[] src_origin,
            long[] region,
            long dst_offset,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueCopyImageAndBuffer(
                false,
                Handles.of(command_queue),
                Handles.of(src_image),
                Handles.of(dst_buffer),
                src_origin,
                region,
                dst_offset,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Copies tightly packed pixels from a buffer into an image.
     *
     * @param command_queue the queue
     * @param src_buffer the source
     * @param dst_image the destination
     * @param src_offset the offset in the source, in bytes
     * @param dst_origin where to start in the destination
     * @param region the width, height and depth in pixels
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueCopyBufferToImage.html">Specification</a>
     */
    public static int clEnqueueCopyBufferToImage(
            cl_command_queue command_queue,
            cl_mem src_buffer,
            cl_mem dst_image,
            long src_offset,
            long[] dst_origin,
            long[] region,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueCopyImageAndBuffer(
                true,
                Handles.of(command_queue),
                Handles.of(dst_image),
                Handles.of(src_buffer),
                dst_origin,
                region,
                src_offset,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Fills part of an image with a color.
     *
     * @param command_queue the queue
     * @param image the image
     * @param fill_color four floats or ints, or one float for a depth image
     * @param origin the first pixel's three coordinates
     * @param region the width, height and depth in pixels
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueFillImage.html">Specification</a>
     */
    public static int clEnqueueFillImage(
            cl_command_queue command_queue,
            cl_mem image,
            Pointer fill_color,
            long[] origin,
            long[] region,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueFillImage(
                Handles.of(command_queue),
                Handles.of(image),
                Host.base(fill_color),
                Host.offset(fill_color),
                Host.extent(fill_color),
                origin,
                region,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Maps part of an image into host memory.
     *
     * @param command_queue the queue
     * @param image the image
     * @param blocking_map whether the call waits until the memory may be used
     * @param map_flags a set of {@code CL_MAP_*} flags
     * @param origin the first pixel's three coordinates
     * @param region the width, height and depth in pixels
     * @param image_row_pitch receives the bytes from row to row
     * @param image_slice_pitch receives the bytes from slice to slice, or null
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @param errcode_ret receives the status, or null
     * @return a direct, big-endian buffer that ends with the last pixel, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueMapImage.html">Specification</a>
     */
    public static ByteBuffer clEnqueueMapImage(
            cl_command_queue command_queue,
            cl_mem image,
            boolean blocking_map,
            long map_flags,
            long[] origin,
            long[] region,
            long[] image_row_pitch,
            long @Nullable [] image_slice_pitch,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event,
            int @Nullable [] errcode_ret) {
        long[] results = new long[MapResult.COUNT];
        ByteBuffer mapped = Flat.mapped(
                Native.enqueueMapImage(
                        Handles.of(command_queue),
                        Handles.of(image),
                        blocking_map,
                        map_flags,
                        origin,
                        region,
                        image_row_pitch,
                        image_slice_pitch,
                        num_events_in_wait_list,
                        Handles.events(num_events_in_wait_list, event_wait_list),
                        Handles.blank(event),
                        results,
                        errcode_ret),
                results,
                event);
        return Deliveries.afterMap(blocking_map, mapped);
    }
}
