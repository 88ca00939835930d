package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.GlForm;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import org.jspecify.annotations.Nullable;

/** Sharing with OpenGL and other APIs. */
@Topic
final class Sharing {
    private Sharing() {}

    /**
     * Creates a buffer over an OpenGL buffer.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param bufobj the OpenGL buffer's name
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateFromGLBuffer.html">Specification</a>
     */
    public static cl_mem clCreateFromGLBuffer(
            cl_context context, long flags, int bufobj, int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token = Native.createFromGl(GlForm.BUFFER, Handles.of(context), flags, 0, 0, bufobj, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates an image over an OpenGL renderbuffer.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param renderbuffer the renderbuffer's name
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateFromGLRenderbuffer.html">Specification</a>
     */
    public static cl_mem clCreateFromGLRenderbuffer(
            cl_context context, long flags, int renderbuffer, int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token =
                Native.createFromGl(GlForm.RENDERBUFFER, Handles.of(context), flags, 0, 0, renderbuffer, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates an image over an OpenGL 2D texture.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param target the texture's target, such as {@code GL_TEXTURE_2D}
     * @param miplevel the mip level
     * @param texture the texture's name
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @deprecated OpenCL 1.2 has {@link CL#clCreateFromGLTexture}.
     */
    @Deprecated
    public static cl_mem clCreateFromGLTexture2D(
            cl_context context, long flags, int target, int miplevel, int texture, int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token = Native.createFromGl(
                GlForm.TEXTURE_2D, Handles.of(context), flags, target, miplevel, texture, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates an image over an OpenGL 3D texture.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param target the texture's target, such as {@code GL_TEXTURE_2D}
     * @param miplevel the mip level
     * @param texture the texture's name
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @deprecated OpenCL 1.2 has {@link CL#clCreateFromGLTexture}.
     */
    @Deprecated
    public static cl_mem clCreateFromGLTexture3D(
            cl_context context, long flags, int target, int miplevel, int texture, int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token = Native.createFromGl(
                GlForm.TEXTURE_3D, Handles.of(context), flags, target, miplevel, texture, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates an image over an OpenGL texture.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param target the texture's target, such as {@code GL_TEXTURE_2D}
     * @param miplevel the mip level
     * @param texture the texture's name
     * @param errcode_ret receives the status, or null
     * @return the memory object, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateFromGLTexture.html">Specification</a>
     */
    public static cl_mem clCreateFromGLTexture(
            cl_context context, long flags, int target, int miplevel, int texture, int @Nullable [] errcode_ret) {
        cl_mem blank = new cl_mem();
        long token =
                Native.createFromGl(GlForm.TEXTURE, Handles.of(context), flags, target, miplevel, texture, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Asks which OpenGL object is behind a memory object.
     *
     * @param memobj the memory object
     * @param gl_object_type receives a {@code CL_GL_OBJECT_*} constant, or null
     * @param gl_object_name receives the object's name, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetGLObjectInfo.html">Specification</a>
     */
    public static int clGetGLObjectInfo(
            cl_mem memobj, int @Nullable [] gl_object_type, int @Nullable [] gl_object_name) {
        return Failures.noted(Native.getGlObjectInfo(Handles.of(memobj), gl_object_type, gl_object_name));
    }

    /**
     * Asks about the OpenGL texture behind an image.
     *
     * @param memobj the memory object
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetGLTextureInfo.html">Specification</a>
     */
    public static int clGetGLTextureInfo(
            cl_mem memobj,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.GL_TEXTURE, memobj, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Takes shared objects over from OpenGL.
     *
     * @param command_queue the queue
     * @param num_objects how many leading elements of {@code mem_objects} to use
     * @param mem_objects the memory objects
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueAcquireGLObjects.html">Specification</a>
     */
    public static int clEnqueueAcquireGLObjects(
            cl_command_queue command_queue,
            int num_objects,
            cl_mem[] mem_objects,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueGlObjects(
                true,
                Handles.of(command_queue),
                num_objects,
                Handles.of(num_objects, mem_objects),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Gives shared objects back to OpenGL.
     *
     * @param command_queue the queue
     * @param num_objects how many leading elements of {@code mem_objects} to use
     * @param mem_objects the memory objects
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueReleaseGLObjects.html">Specification</a>
     */
    public static int clEnqueueReleaseGLObjects(
            cl_command_queue command_queue,
            int num_objects,
            cl_mem[] mem_objects,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueGlObjects(
                false,
                Handles.of(command_queue),
                num_objects,
                Handles.of(num_objects, mem_objects),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Creates an event that completes with an OpenGL fence ({@code cl_khr_gl_event}).
     *
     * @param context the context
     * @param sync the {@code GLsync}
     * @param errcode_ret receives the status, or null
     * @return the event, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateEventFromGLsyncKHR.html">Specification</a>
     */
    public static cl_event clCreateEventFromGLsyncKHR(cl_context context, long sync, int @Nullable [] errcode_ret) {
        cl_event blank = new cl_event();
        long token = Native.createEventFromGlSync(Handles.of(context), sync, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Asks which devices serve an OpenGL context, on macOS.
     *
     * @param context the context
     * @param platform_gl_ctx the {@code CGLContextObj}
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     */
    public static int clGetGLContextInfoAPPLE(
            cl_context context,
            long platform_gl_ctx,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        Object base = Host.base(param_value);
        long result = Native.getGlContextInfoApple(
                Handles.of(context),
                platform_gl_ctx,
                param_name,
                param_value_size,
                base,
                Host.offset(param_value),
                Host.extent(param_value));
        return Query.answered(result, param_value, base, param_value_size_ret);
    }

    /**
     * Creates a semaphore ({@code cl_khr_semaphore}).
     *
     * @param context the context
     * @param sema_props its properties, with at least {@link CL#CL_SEMAPHORE_TYPE_KHR}
     * @param errcode_ret receives the status, or null
     * @return the semaphore, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateSemaphoreWithPropertiesKHR.html">Specification</a>
     */
    public static cl_semaphore_khr clCreateSemaphoreWithPropertiesKHR(
            cl_context context, cl_semaphore_properties_khr sema_props, int @Nullable [] errcode_ret) {
        cl_semaphore_khr blank = new cl_semaphore_khr();
        long token = Native.createSemaphore(Handles.of(context), Flat.of(sema_props), errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Adds a reference to a semaphore.
     *
     * @param sema_object the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainSemaphoreKHR.html">Specification</a>
     */
    public static int clRetainSemaphoreKHR(cl_semaphore_khr sema_object) {
        return Handles.retain(Kind.SEMAPHORE, sema_object);
    }

    /**
     * Gives up a reference to a semaphore. After the last one, calls refuse the handle.
     *
     * @param sema_object the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseSemaphoreKHR.html">Specification</a>
     */
    public static int clReleaseSemaphoreKHR(cl_semaphore_khr sema_object) {
        return Handles.release(Kind.SEMAPHORE, sema_object);
    }

    /**
     * Enqueues a wait for semaphores.
     *
     * @param command_queue the queue
     * @param num_sema_objects how many leading elements of {@code sema_objects} to use
     * @param sema_objects the semaphores
     * @param sema_payload_list a payload for each, or null for binary semaphores
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueWaitSemaphoresKHR.html">Specification</a>
     */
    public static int clEnqueueWaitSemaphoresKHR(
            cl_command_queue command_queue,
            int num_sema_objects,
            cl_semaphore_khr[] sema_objects,
            long @Nullable [] sema_payload_list,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueSemaphores(
                false,
                Handles.of(command_queue),
                num_sema_objects,
                Handles.of(num_sema_objects, sema_objects),
                sema_payload_list,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Enqueues a signal to semaphores.
     *
     * @param command_queue the queue
     * @param num_sema_objects how many leading elements of {@code sema_objects} to use
     * @param sema_objects the semaphores
     * @param sema_payload_list a payload for each, or null for binary semaphores
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueSignalSemaphoresKHR.html">Specification</a>
     */
    public static int clEnqueueSignalSemaphoresKHR(
            cl_command_queue command_queue,
            int num_sema_objects,
            cl_semaphore_khr[] sema_objects,
            long @Nullable [] sema_payload_list,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueSemaphores(
                true,
                Handles.of(command_queue),
                num_sema_objects,
                Handles.of(num_sema_objects, sema_objects),
                sema_payload_list,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Asks about a semaphore.
     *
     * @param sema_object the semaphore
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetSemaphoreInfoKHR.html">Specification</a>
     */
    public static int clGetSemaphoreInfoKHR(
            cl_semaphore_khr sema_object,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.SEMAPHORE, sema_object, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Exports a semaphore ({@code cl_khr_external_semaphore}).
     *
     * @param sema_object the semaphore
     * @param device the device, or null if the context has only one
     * @param handle_type a {@code CL_SEMAPHORE_HANDLE_*} constant
     * @param handle_size the room at {@code handle_ptr} in bytes
     * @param handle_ptr receives the handle, such as a file descriptor, or null
     * @param handle_size_ret receives the handle's size, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetSemaphoreHandleForTypeKHR.html">Specification</a>
     */
    public static int clGetSemaphoreHandleForTypeKHR(
            cl_semaphore_khr sema_object,
            @Nullable cl_device_id device,
            int handle_type,
            long handle_size,
            @Nullable Pointer handle_ptr,
            long @Nullable [] handle_size_ret) {
        Object base = Host.base(handle_ptr);
        long result = Native.getSemaphoreHandle(
                Handles.of(sema_object),
                Handles.of(device),
                handle_type,
                handle_size,
                base,
                Host.offset(handle_ptr),
                Host.extent(handle_ptr));
        return Query.answered(result, handle_ptr, base, handle_size_ret);
    }

    /**
     * Imports a new sync file into a semaphore ({@code cl_khr_external_semaphore_sync_fd}).
     *
     * @param sema_object the semaphore
     * @param reimport_props the properties, or null
     * @param fd the file descriptor
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReImportSemaphoreSyncFdKHR.html">Specification</a>
     */
    public static int clReImportSemaphoreSyncFdKHR(
            cl_semaphore_khr sema_object, @Nullable cl_semaphore_reimport_properties_khr reimport_props, int fd) {
        return Failures.noted(Native.reImportSemaphoreSyncFd(Handles.of(sema_object), Flat.of(reimport_props), fd));
    }

    /**
     * Takes imported memory objects over from another API ({@code cl_khr_external_memory}).
     *
     * @param command_queue the queue
     * @param num_mem_objects how many leading elements of {@code mem_objects} to use
     * @param mem_objects the memory objects
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueAcquireExternalMemObjectsKHR.html">Specification</a>
     */
    public static int clEnqueueAcquireExternalMemObjectsKHR(
            cl_command_queue command_queue,
            int num_mem_objects,
            cl_mem[] mem_objects,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueExternalMemObjects(
                true,
                Handles.of(command_queue),
                num_mem_objects,
                Handles.of(num_mem_objects, mem_objects),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Gives imported memory objects back to another API ({@code cl_khr_external_memory}).
     *
     * @param command_queue the queue
     * @param num_mem_objects how many leading elements of {@code mem_objects} to use
     * @param mem_objects the memory objects
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueReleaseExternalMemObjectsKHR.html">Specification</a>
     */
    public static int clEnqueueReleaseExternalMemObjectsKHR(
            cl_command_queue command_queue,
            int num_mem_objects,
            cl_mem[] mem_objects,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueExternalMemObjects(
                false,
                Handles.of(command_queue),
                num_mem_objects,
                Handles.of(num_mem_objects, mem_objects),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }
}
