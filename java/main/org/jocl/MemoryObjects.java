package org.jocl;

import static org.jocl.CL.CL_MEM_OBJECT_IMAGE2D;
import static org.jocl.CL.CL_MEM_OBJECT_IMAGE3D;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.ImageForm;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import org.jspecify.annotations.Nullable;

/** Creating memory objects and samplers. */
@Topic
final class MemoryObjects {
    private MemoryObjects() {}

    /**
     * Creates a buffer.
     *
     * <p>With {@link CL#CL_MEM_USE_HOST_PTR}, a direct buffer is used in place and kept alive. An array is copied, and
     * kept in step by each map and unmap. Read-only memory is copied once, since commands may write to the buffer.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param size the size in bytes
     * @param host_ptr the memory to use or copy, or null
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateBuffer.html">Specification</a>
     */
    public static cl_mem clCreateBuffer(
            cl_context context, long flags, long size, @Nullable Pointer host_ptr, int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token = Native.createBuffer(
                false,
                Handles.of(context),
                null,
                flags,
                size,
                Host.base(host_ptr),
                Host.offset(host_ptr),
                Host.extent(host_ptr),
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a buffer, as {@link CL#clCreateBuffer} does, with properties (OpenCL 3.0).
     *
     * @param context the context
     * @param properties the properties, or null
     * @param flags a set of {@code CL_MEM_*} flags
     * @param size the size in bytes
     * @param host_ptr the memory to use or copy, or null
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateBufferWithProperties.html">Specification</a>
     */
    public static cl_mem clCreateBufferWithProperties(
            cl_context context,
            @Nullable cl_mem_properties properties,
            long flags,
            long size,
            @Nullable Pointer host_ptr,
            int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token = Native.createBuffer(
                true,
                Handles.of(context),
                Flat.of(properties),
                flags,
                size,
                Host.base(host_ptr),
                Host.offset(host_ptr),
                Host.extent(host_ptr),
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a buffer over part of another.
     *
     * @param buffer the buffer
     * @param flags a set of {@code CL_MEM_*} flags
     * @param buffer_create_type {@link CL#CL_BUFFER_CREATE_TYPE_REGION}
     * @param buffer_create_info a pointer to two longs: the origin and the size
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateSubBuffer.html">Specification</a>
     * @deprecated Use the form that takes a {@link cl_buffer_region}.
     */
    @Deprecated
    public static cl_mem clCreateSubBuffer(
            cl_mem buffer,
            long flags,
            int buffer_create_type,
            Pointer buffer_create_info,
            int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token = Native.createSubBuffer(
                Handles.of(buffer),
                flags,
                buffer_create_type,
                Host.base(buffer_create_info),
                Host.offset(buffer_create_info),
                Host.extent(buffer_create_info),
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a buffer over part of another.
     *
     * @param buffer the buffer
     * @param flags a set of {@code CL_MEM_*} flags
     * @param buffer_create_type {@link CL#CL_BUFFER_CREATE_TYPE_REGION}
     * @param buffer_create_info the part, whose origin is a multiple of the device's {@link
     *     CL#CL_DEVICE_MEM_BASE_ADDR_ALIGN} bits
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateSubBuffer.html">Specification</a>
     */
    public static cl_mem clCreateSubBuffer(
            cl_mem buffer,
            long flags,
            int buffer_create_type,
            cl_buffer_region buffer_create_info,
            int @Nullable [] errcode_ret) {
        Pointer region = buffer_create_info == null
                ? null
                : Pointer.to(new long[] {buffer_create_info.origin, buffer_create_info.size});
        return clCreateSubBuffer(buffer, flags, buffer_create_type, region, errcode_ret);
    }

    /**
     * Creates an image or an image array. Host memory is treated as by {@link CL#clCreateBuffer}.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param image_format the format
     * @param image_desc the type and size
     * @param host_ptr the memory to use or copy, or null
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateImage.html">Specification</a>
     */
    public static cl_mem clCreateImage(
            cl_context context,
            long flags,
            cl_image_format image_format,
            cl_image_desc image_desc,
            @Nullable Pointer host_ptr,
            int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token = Native.createImage(
                ImageForm.PLAIN,
                Handles.of(context),
                null,
                flags,
                Flat.of(image_format),
                Flat.of(image_desc),
                Host.base(host_ptr),
                Host.offset(host_ptr),
                Host.extent(host_ptr),
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates an image, as {@link CL#clCreateImage} does, with properties (OpenCL 3.0).
     *
     * @param context the context
     * @param properties the properties, or null
     * @param flags a set of {@code CL_MEM_*} flags
     * @param image_format the format
     * @param image_desc the type and size
     * @param host_ptr the memory to use or copy, or null
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateImageWithProperties.html">Specification</a>
     */
    public static cl_mem clCreateImageWithProperties(
            cl_context context,
            @Nullable cl_mem_properties properties,
            long flags,
            cl_image_format image_format,
            cl_image_desc image_desc,
            @Nullable Pointer host_ptr,
            int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token = Native.createImage(
                ImageForm.WITH_PROPERTIES,
                Handles.of(context),
                Flat.of(properties),
                flags,
                Flat.of(image_format),
                Flat.of(image_desc),
                Host.base(host_ptr),
                Host.offset(host_ptr),
                Host.extent(host_ptr),
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a 2D image.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param image_format the format, in element 0
     * @param image_width the width in pixels
     * @param image_height the height in pixels
     * @param image_row_pitch the bytes from row to row, or 0 for packed rows
     * @param host_ptr the memory to use or copy, or null
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateImage2D.html">Specification</a>
     * @deprecated OpenCL 1.2 has {@link CL#clCreateImage}.
     */
    @Deprecated
    public static cl_mem clCreateImage2D(
            cl_context context,
            long flags,
            cl_image_format[] image_format,
            long image_width,
            long image_height,
            long image_row_pitch,
            @Nullable Pointer host_ptr,
            int @Nullable [] errcode_ret) {
        long[] description = Flat.image(CL_MEM_OBJECT_IMAGE2D, image_width, image_height, 0, image_row_pitch, 0);
        cl_mem blank = new cl_mem();
        long token = Native.createImage(
                ImageForm.OLD_2D,
                Handles.of(context),
                null,
                flags,
                Flat.first(image_format),
                description,
                Host.base(host_ptr),
                Host.offset(host_ptr),
                Host.extent(host_ptr),
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a 3D image.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param image_format the format, in element 0
     * @param image_width the width in pixels
     * @param image_height the height in pixels
     * @param image_depth the depth in pixels
     * @param image_row_pitch the bytes from row to row, or 0 for packed rows
     * @param image_slice_pitch the bytes from slice to slice, or 0 for packed slices
     * @param host_ptr the memory to use or copy, or null
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateImage3D.html">Specification</a>
     * @deprecated OpenCL 1.2 has {@link CL#clCreateImage}.
     */
    @Deprecated
    public static cl_mem clCreateImage3D(
            cl_context context,
            long flags,
            cl_image_format[] image_format,
            long image_width,
            long image_height,
            long image_depth,
            long image_row_pitch,
            long image_slice_pitch,
            @Nullable Pointer host_ptr,
            int @Nullable [] errcode_ret) {
        long[] description = Flat.image(
                CL_MEM_OBJECT_IMAGE3D, image_width, image_height, image_depth, image_row_pitch, image_slice_pitch);
        cl_mem blank = new cl_mem();
        long token = Native.createImage(
                ImageForm.OLD_3D,
                Handles.of(context),
                null,
                flags,
                Flat.first(image_format),
                description,
                Host.base(host_ptr),
                Host.offset(host_ptr),
                Host.extent(host_ptr),
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a pipe (OpenCL 2.0).
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param pipe_packet_size the bytes of a packet
     * @param pipe_max_packets how many packets the pipe holds
     * @param properties the properties, or null
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreatePipe.html">Specification</a>
     */
    public static cl_mem clCreatePipe(
            cl_context context,
            long flags,
            int pipe_packet_size,
            int pipe_max_packets,
            @Nullable cl_pipe_properties properties,
            int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token = Native.createPipe(
                Handles.of(context), flags, pipe_packet_size, pipe_max_packets, Flat.of(properties), errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Adds a reference to a memory object.
     *
     * @param memobj the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainMemObject.html">Specification</a>
     */
    public static int clRetainMemObject(cl_mem memobj) {
        return Handles.retain(Kind.MEM, memobj);
    }

    /**
     * Gives up a reference to a memory object. After the last one, calls refuse the handle.
     *
     * @param memobj the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseMemObject.html">Specification</a>
     */
    public static int clReleaseMemObject(cl_mem memobj) {
        return Handles.release(Kind.MEM, memobj);
    }

    /**
     * Lists the image formats that a context supports.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param image_type such as {@link CL#CL_MEM_OBJECT_IMAGE2D}
     * @param num_entries the room in the list
     * @param image_formats receives the formats, or null
     * @param num_image_formats receives their number, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetSupportedImageFormats.html">Specification</a>
     */
    public static int clGetSupportedImageFormats(
            cl_context context,
            long flags,
            int image_type,
            int num_entries,
            cl_image_format @Nullable [] image_formats,
            int @Nullable [] num_image_formats) {
        long[] words = Handles.room(image_formats);
        return Flat.formats(
                Native.getSupportedImageFormats(
                        Handles.of(context), flags, image_type, num_entries, words, num_image_formats),
                words,
                image_formats);
    }

    /**
     * Asks about a memory object.
     *
     * @param memobj the memory object
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetMemObjectInfo.html">Specification</a>
     */
    public static int clGetMemObjectInfo(
            cl_mem memobj,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return param_name == CL.CL_MEM_SIZE
                ? Query.askOften(
                        QueryTopic.MEM, memobj, param_name, param_value_size, param_value, param_value_size_ret)
                : Query.ask(QueryTopic.MEM, memobj, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Asks about an image.
     *
     * @param image the image
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetImageInfo.html">Specification</a>
     */
    public static int clGetImageInfo(
            cl_mem image,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(QueryTopic.IMAGE, image, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Asks about a pipe.
     *
     * @param pipe the pipe
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetPipeInfo.html">Specification</a>
     */
    public static int clGetPipeInfo(
            cl_mem pipe,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(QueryTopic.PIPE, pipe, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Registers a callback for when a memory object is destroyed. Several run in reverse order.
     *
     * @param memobj the memory object
     * @param pfn_notify the callback
     * @param user_data handed to the callback; may be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetMemObjectDestructorCallback.html">Specification</a>
     */
    public static int clSetMemObjectDestructorCallback(
            cl_mem memobj, MemObjectDestructorCallbackFunction pfn_notify, @Nullable Object user_data) {
        return Failures.noted(
                Native.setDestructorCallback(Kind.MEM.code(), Handles.of(memobj), Upcalls.of(pfn_notify, user_data)));
    }

    /**
     * Moves memory objects to the queue's device, or to the host.
     *
     * @param command_queue the queue
     * @param num_mem_objects how many leading elements of {@code mem_objects} to use
     * @param mem_objects the memory objects
     * @param flags a set of {@code CL_MIGRATE_*} flags
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueMigrateMemObjects.html">Specification</a>
     */
    public static int clEnqueueMigrateMemObjects(
            cl_command_queue command_queue,
            int num_mem_objects,
            cl_mem[] mem_objects,
            long flags,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueMigrateMemObjects(
                Handles.of(command_queue),
                num_mem_objects,
                Handles.of(num_mem_objects, mem_objects),
                flags,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Creates a sampler.
     *
     * @param context the context
     * @param normalized_coords whether coordinates run from 0 to 1
     * @param addressing_mode a {@code CL_ADDRESS_*} constant
     * @param filter_mode a {@code CL_FILTER_*} constant
     * @param errcode_ret receives the status, or null
     * @return the sampler, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateSampler.html">Specification</a>
     * @deprecated OpenCL 2.0 has {@link CL#clCreateSamplerWithProperties}.
     */
    @Deprecated
    public static cl_sampler clCreateSampler(
            cl_context context,
            boolean normalized_coords,
            int addressing_mode,
            int filter_mode,
            int @Nullable [] errcode_ret) {
        cl_sampler blank = new cl_sampler();
        long token =
                Native.createSampler(Handles.of(context), normalized_coords, addressing_mode, filter_mode, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a sampler (OpenCL 2.0).
     *
     * @param context the context
     * @param properties the properties, or null
     * @param errcode_ret receives the status, or null
     * @return the sampler, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateSamplerWithProperties.html">Specification</a>
     */
    public static cl_sampler clCreateSamplerWithProperties(
            cl_context context, @Nullable cl_sampler_properties properties, int @Nullable [] errcode_ret) {
        cl_sampler blank = new cl_sampler();
        long token = Native.createSamplerWithProperties(Handles.of(context), Flat.of(properties), errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Adds a reference to a sampler.
     *
     * @param sampler the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainSampler.html">Specification</a>
     */
    public static int clRetainSampler(cl_sampler sampler) {
        return Handles.retain(Kind.SAMPLER, sampler);
    }

    /**
     * Gives up a reference to a sampler. After the last one, calls refuse the handle.
     *
     * @param sampler the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseSampler.html">Specification</a>
     */
    public static int clReleaseSampler(cl_sampler sampler) {
        return Handles.release(Kind.SAMPLER, sampler);
    }

    /**
     * Asks about a sampler.
     *
     * @param sampler the sampler
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetSamplerInfo.html">Specification</a>
     */
    public static int clGetSamplerInfo(
            cl_sampler sampler,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.SAMPLER, sampler, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }
}
