package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.Failures;
import org.jspecify.annotations.Nullable;

/** Contexts. */
@Topic
final class Contexts {
    private Contexts() {}

    /**
     * Creates a context with the given devices.
     *
     * @param properties the properties, or null
     * @param num_devices how many leading elements of {@code devices} to use
     * @param devices devices of one platform
     * @param pfn_notify called with the driver's reports, or null
     * @param user_data handed to the callback; may be null
     * @param errcode_ret receives the status, or null
     * @return the context, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateContext.html">Specification</a>
     */
    public static cl_context clCreateContext(
            @Nullable cl_context_properties properties,
            int num_devices,
            cl_device_id[] devices,
            @Nullable CreateContextFunction pfn_notify,
            @Nullable Object user_data,
            int @Nullable [] errcode_ret) {
        cl_context blank = new cl_context();
        long token = Native.createContext(
                Flat.of(properties),
                num_devices,
                Handles.ofOptional(num_devices, devices),
                Upcalls.of(pfn_notify, user_data),
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a context with a platform's devices of a type.
     *
     * @param properties the properties, or null
     * @param device_type a set of {@code CL_DEVICE_TYPE_*} flags
     * @param pfn_notify called with the driver's reports, or null
     * @param user_data handed to the callback; may be null
     * @param errcode_ret receives the status, or null
     * @return the context, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateContextFromType.html">Specification</a>
     */
    public static cl_context clCreateContextFromType(
            @Nullable cl_context_properties properties,
            long device_type,
            @Nullable CreateContextFunction pfn_notify,
            @Nullable Object user_data,
            int @Nullable [] errcode_ret) {
        cl_context blank = new cl_context();
        long token = Native.createContextFromType(
                Flat.of(properties), device_type, Upcalls.of(pfn_notify, user_data), errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Adds a reference to a context.
     *
     * @param context the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainContext.html">Specification</a>
     */
    public static int clRetainContext(cl_context context) {
        return Handles.retain(Kind.CONTEXT, context);
    }

    /**
     * Gives up a reference to a context. After the last one, calls refuse the handle.
     *
     * @param context the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseContext.html">Specification</a>
     */
    public static int clReleaseContext(cl_context context) {
        return Handles.release(Kind.CONTEXT, context);
    }

    /**
     * Asks about a context.
     *
     * @param context the context
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetContextInfo.html">Specification</a>
     */
    public static int clGetContextInfo(
            cl_context context,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.CONTEXT, context, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Registers a callback for when a context is destroyed (OpenCL 3.0).
     *
     * @param context the context
     * @param pfn_notify the callback
     * @param user_data handed to the callback; may be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetContextDestructorCallback.html">Specification</a>
     */
    public static int clSetContextDestructorCallback(
            cl_context context, ContextDestructorCallbackFunction pfn_notify, @Nullable Object user_data) {
        return Failures.noted(Native.setDestructorCallback(
                Kind.CONTEXT.code(), Handles.of(context), Upcalls.of(pfn_notify, user_data)));
    }

    /**
     * Ends all of a context's work ({@code cl_khr_terminate_context}).
     *
     * @param context the context
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clTerminateContextKHR.html">Specification</a>
     */
    public static int clTerminateContextKHR(cl_context context) {
        return Failures.noted(Native.terminateContext(Handles.of(context)));
    }

    /**
     * Always throws {@link UnsupportedOperationException}.
     *
     * @param context the context
     * @param pfn_notify the callback
     * @param user_data handed to the callback; may be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @deprecated No released version of OpenCL has this function.
     */
    @Deprecated
    public static int clSetPrintfCallback(
            cl_context context, PrintfCallbackFunction pfn_notify, @Nullable Object user_data) {
        return Failures.noted(Native.setPrintfCallback());
    }
}
