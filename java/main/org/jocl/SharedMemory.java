package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.FreeForm;
import dev.ochre.internal.Protocol.UsmForm;
import dev.ochre.internal.result.Failures;
import dev.ochre.internal.result.Tokens;
import org.jspecify.annotations.Nullable;

/** Shared virtual memory, and Intel's unified shared memory. */
@Topic
final class SharedMemory {
    private SharedMemory() {}

    /**
     * Allocates shared virtual memory (OpenCL 2.0). The host reaches it through {@link Pointer#getByteBuffer}.
     *
     * @param context the context
     * @param flags a set of {@code CL_MEM_*} flags
     * @param size the size in bytes
     * @param alignment a power of two, or 0 for the default
     * @return the pointer, or null after a failure, whose status is -1
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSVMAlloc.html">Specification</a>
     */
    public static Pointer clSVMAlloc(cl_context context, long flags, long size, int alignment) {
        Pointer blank = new Pointer();
        long token = Native.svmAlloc(Handles.of(context), flags, size, alignment);
        return Handles.created(blank, token);
    }

    /**
     * Frees shared virtual memory once no command uses it, and blanks the pointer.
     *
     * @param context the context
     * @param svm_pointer what {@link CL#clSVMAlloc} returned, or null
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSVMFree.html">Specification</a>
     */
    public static void clSVMFree(cl_context context, @Nullable Pointer svm_pointer) {
        Host.freed(
                Failures.noted(Native.freeShared(
                        FreeForm.SVM,
                        Handles.of(context),
                        Host.base(svm_pointer),
                        Host.offset(svm_pointer),
                        Host.extent(svm_pointer))),
                svm_pointer);
    }

    /**
     * Frees shared virtual memory as a command.
     *
     * @param command_queue the queue
     * @param num_svm_pointers how many leading elements of {@code svm_pointers} to use
     * @param svm_pointers the shared memory
     * @param pfn_free_func the function that frees it, or null to leave that to Ochre
     * @param user_data handed to the callback; may be null
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueSVMFree.html">Specification</a>
     */
    public static int clEnqueueSVMFree(
            cl_command_queue command_queue,
            int num_svm_pointers,
            Pointer[] svm_pointers,
            @Nullable SVMFreeFunction pfn_free_func,
            @Nullable Object user_data,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Host.Many many = Host.Many.of(num_svm_pointers, svm_pointers);
        long result = Native.enqueueSvmFree(
                Handles.of(command_queue),
                num_svm_pointers,
                many.bases,
                many.shapes,
                Upcalls.of(pfn_free_func, num_svm_pointers, svm_pointers, user_data),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Copies between shared virtual memory, buffers and arrays. A copy into an array must block.
     *
     * @param command_queue the queue
     * @param blocking_copy whether the call waits for the copy
     * @param dst_ptr the destination
     * @param src_ptr the source
     * @param size the size in bytes
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueSVMMemcpy.html">Specification</a>
     */
    public static int clEnqueueSVMMemcpy(
            cl_command_queue command_queue,
            boolean blocking_copy,
            Pointer dst_ptr,
            Pointer src_ptr,
            long size,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Deliveries.beforeTransfer(command_queue, blocking_copy, dst_ptr, num_events_in_wait_list, event_wait_list);
        Deliveries.beforeTransfer(command_queue, blocking_copy, src_ptr, num_events_in_wait_list, event_wait_list);
        long result = Native.enqueueCopyShared(
                false,
                Handles.of(command_queue),
                blocking_copy,
                Host.base(dst_ptr),
                Host.offset(dst_ptr),
                Host.extent(dst_ptr),
                Host.base(src_ptr),
                Host.offset(src_ptr),
                Host.extent(src_ptr),
                size,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(blocking_copy, Tokens.finishEnqueue(result, event));
    }

    /**
     * Fills shared virtual memory with a pattern.
     *
     * @param command_queue the queue
     * @param svm_ptr a pointer into shared memory
     * @param pattern the pattern, which is copied during the call
     * @param pattern_size its size in bytes: a power of two up to 128
     * @param size the size in bytes
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueSVMMemFill.html">Specification</a>
     */
    public static int clEnqueueSVMMemFill(
            cl_command_queue command_queue,
            Pointer svm_ptr,
            Pointer pattern,
            long pattern_size,
            long size,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueFillShared(
                false,
                Handles.of(command_queue),
                Host.base(svm_ptr),
                Host.offset(svm_ptr),
                Host.extent(svm_ptr),
                Host.base(pattern),
                Host.offset(pattern),
                Host.extent(pattern),
                pattern_size,
                size,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Lets the host use coarse-grained shared virtual memory.
     *
     * @param command_queue the queue
     * @param blocking_map whether the call waits until the memory may be used
     * @param flags a set of {@code CL_MAP_*} flags
     * @param svm_ptr a pointer into shared memory
     * @param size the size in bytes
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueSVMMap.html">Specification</a>
     */
    public static int clEnqueueSVMMap(
            cl_command_queue command_queue,
            boolean blocking_map,
            long flags,
            Pointer svm_ptr,
            long size,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueSvmMap(
                Handles.of(command_queue),
                blocking_map,
                flags,
                Host.base(svm_ptr),
                Host.offset(svm_ptr),
                Host.extent(svm_ptr),
                size,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(blocking_map, Tokens.finishEnqueue(result, event));
    }

    /**
     * Gives mapped shared virtual memory back to the devices.
     *
     * @param command_queue the queue
     * @param svm_ptr a pointer into shared memory
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueSVMUnmap.html">Specification</a>
     */
    public static int clEnqueueSVMUnmap(
            cl_command_queue command_queue,
            Pointer svm_ptr,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueSvmUnmap(
                Handles.of(command_queue),
                Host.base(svm_ptr),
                Host.offset(svm_ptr),
                Host.extent(svm_ptr),
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Moves shared virtual memory to the queue's device, or to the host (OpenCL 2.1).
     *
     * @param command_queue the queue
     * @param num_svm_pointers how many leading elements of {@code svm_pointers} to use
     * @param svm_pointers the shared memory
     * @param sizes the bytes to move at each pointer, with 0 for its whole block; or null
     * @param flags a set of {@code CL_MIGRATE_*} flags
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clEnqueueSVMMigrateMem.html">Specification</a>
     */
    public static int clEnqueueSVMMigrateMem(
            cl_command_queue command_queue,
            int num_svm_pointers,
            Pointer[] svm_pointers,
            long @Nullable [] sizes,
            long flags,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Host.Many many = Host.Many.of(num_svm_pointers, svm_pointers);
        long result = Native.enqueueSvmMigrateMem(
                Handles.of(command_queue),
                num_svm_pointers,
                many.bases,
                many.shapes,
                sizes,
                flags,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Allocates unified memory on the host ({@code cl_intel_unified_shared_memory}).
     *
     * @param context the context
     * @param properties the properties, or null
     * @param size the size in bytes
     * @param alignment a power of two, or 0 for the default
     * @param errcode_ret receives the status, or null
     * @return the pointer, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static Pointer clHostMemAllocINTEL(
            cl_context context,
            @Nullable cl_mem_properties_intel properties,
            long size,
            int alignment,
            int @Nullable [] errcode_ret) {
        Pointer blank = new Pointer();
        long token = Native.usmAlloc(
                UsmForm.HOST, Handles.of(context), 0, Flat.of(properties), size, alignment, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Allocates unified memory that moves between the host and a device.
     *
     * @param context the context
     * @param device the device, or null for any
     * @param properties the properties, or null
     * @param size the size in bytes
     * @param alignment a power of two, or 0 for the default
     * @param errcode_ret receives the status, or null
     * @return the pointer, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static Pointer clSharedMemAllocINTEL(
            cl_context context,
            @Nullable cl_device_id device,
            @Nullable cl_mem_properties_intel properties,
            long size,
            int alignment,
            int @Nullable [] errcode_ret) {
        Pointer blank = new Pointer();
        long token = Native.usmAlloc(
                UsmForm.SHARED,
                Handles.of(context),
                Handles.of(device),
                Flat.of(properties),
                size,
                alignment,
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Allocates unified memory on a device. The host reaches it only through copies.
     *
     * @param context the context
     * @param device the device
     * @param properties the properties, or null
     * @param size the size in bytes
     * @param alignment a power of two, or 0 for the default
     * @param errcode_ret receives the status, or null
     * @return the pointer, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static Pointer clDeviceMemAllocINTEL(
            cl_context context,
            cl_device_id device,
            @Nullable cl_mem_properties_intel properties,
            long size,
            int alignment,
            int @Nullable [] errcode_ret) {
        Pointer blank = new Pointer();
        long token = Native.usmAlloc(
                UsmForm.DEVICE,
                Handles.of(context),
                Handles.of(device),
                Flat.of(properties),
                size,
                alignment,
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Frees unified memory once no command uses it, and blanks the pointer.
     *
     * @param context the context
     * @param ptr what the allocation returned, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static int clMemFreeINTEL(cl_context context, @Nullable Pointer ptr) {
        return Host.freed(
                Failures.noted(Native.freeShared(
                        FreeForm.USM, Handles.of(context), Host.base(ptr), Host.offset(ptr), Host.extent(ptr))),
                ptr);
    }

    /**
     * Waits for the pending commands that use unified memory, frees it, and blanks the pointer.
     *
     * @param context the context
     * @param ptr what the allocation returned, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static int clMemBlockingFreeINTEL(cl_context context, @Nullable Pointer ptr) {
        return Host.freed(
                Failures.noted(Native.freeShared(
                        FreeForm.USM_BLOCKING,
                        Handles.of(context),
                        Host.base(ptr),
                        Host.offset(ptr),
                        Host.extent(ptr))),
                ptr);
    }

    /**
     * Asks about the unified allocation that a pointer is in.
     *
     * @param context the context
     * @param ptr the pointer
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static int clGetMemAllocInfoINTEL(
            cl_context context,
            Pointer ptr,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        Object base = Host.base(param_value);
        long result = Native.getMemAllocInfo(
                Handles.of(context),
                Host.base(ptr),
                Host.offset(ptr),
                Host.extent(ptr),
                param_name,
                param_value_size,
                base,
                Host.offset(param_value),
                Host.extent(param_value));
        return Query.answered(result, param_value, base, param_value_size_ret);
    }

    /**
     * Sets a kernel's argument to unified memory.
     *
     * @param kernel the kernel
     * @param arg_index the argument's index
     * @param arg_value a pointer into the memory, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static int clSetKernelArgMemPointerINTEL(cl_kernel kernel, int arg_index, @Nullable Pointer arg_value) {
        return Failures.noted(Native.setKernelArgShared(
                true,
                Handles.of(kernel),
                arg_index,
                Host.base(arg_value),
                Host.offset(arg_value),
                Host.extent(arg_value)));
    }

    /**
     * Fills unified memory with a pattern.
     *
     * @param command_queue the queue
     * @param dst_ptr the destination
     * @param pattern the pattern, which is copied during the call
     * @param pattern_size its size in bytes: a power of two up to 128
     * @param size the size in bytes
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static int clEnqueueMemFillINTEL(
            cl_command_queue command_queue,
            Pointer dst_ptr,
            Pointer pattern,
            long pattern_size,
            long size,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueFillShared(
                true,
                Handles.of(command_queue),
                Host.base(dst_ptr),
                Host.offset(dst_ptr),
                Host.extent(dst_ptr),
                Host.base(pattern),
                Host.offset(pattern),
                Host.extent(pattern),
                pattern_size,
                size,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Copies between unified memory, buffers and arrays. A copy into an array must block.
     *
     * @param command_queue the queue
     * @param blocking whether the call waits for the copy
     * @param dst_ptr the destination
     * @param src_ptr the source
     * @param size the size in bytes
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static int clEnqueueMemcpyINTEL(
            cl_command_queue command_queue,
            boolean blocking,
            Pointer dst_ptr,
            Pointer src_ptr,
            long size,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        Deliveries.beforeTransfer(command_queue, blocking, dst_ptr, num_events_in_wait_list, event_wait_list);
        Deliveries.beforeTransfer(command_queue, blocking, src_ptr, num_events_in_wait_list, event_wait_list);
        long result = Native.enqueueCopyShared(
                true,
                Handles.of(command_queue),
                blocking,
                Host.base(dst_ptr),
                Host.offset(dst_ptr),
                Host.extent(dst_ptr),
                Host.base(src_ptr),
                Host.offset(src_ptr),
                Host.extent(src_ptr),
                size,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Deliveries.afterWait(blocking, Tokens.finishEnqueue(result, event));
    }

    /**
     * Moves unified memory to the queue's device, or to the host.
     *
     * @param command_queue the queue
     * @param ptr a pointer into the memory
     * @param size the size in bytes
     * @param flags a set of {@code CL_MIGRATE_*} flags
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static int clEnqueueMigrateMemINTEL(
            cl_command_queue command_queue,
            Pointer ptr,
            long size,
            long flags,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueUsmHint(
                false,
                Handles.of(command_queue),
                Host.base(ptr),
                Host.offset(ptr),
                Host.extent(ptr),
                size,
                flags,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }

    /**
     * Advises the driver on how unified memory will be used.
     *
     * @param command_queue the queue
     * @param ptr a pointer into the memory
     * @param size the size in bytes
     * @param advice a value that the driver defines
     * @param num_events_in_wait_list how many leading elements of {@code event_wait_list} to wait for
     * @param event_wait_list events that must complete first, or null
     * @param event receives the command's event, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/extensions/intel/cl_intel_unified_shared_memory.html">Specification</a>
     */
    public static int clEnqueueMemAdviseINTEL(
            cl_command_queue command_queue,
            Pointer ptr,
            long size,
            int advice,
            int num_events_in_wait_list,
            cl_event @Nullable [] event_wait_list,
            @Nullable cl_event event) {
        long result = Native.enqueueUsmHint(
                true,
                Handles.of(command_queue),
                Host.base(ptr),
                Host.offset(ptr),
                Host.extent(ptr),
                size,
                advice,
                num_events_in_wait_list,
                Handles.events(num_events_in_wait_list, event_wait_list),
                Handles.blank(event));
        return Tokens.finishEnqueue(result, event);
    }
}
