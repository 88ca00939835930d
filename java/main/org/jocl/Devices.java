package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.Failures;
import org.jspecify.annotations.Nullable;

/** Platforms and devices. */
@Topic
final class Devices {
    private Devices() {}

    /**
     * Lists the platforms.
     *
     * @param num_entries the room in the list
     * @param platforms receives the platforms, or null
     * @param num_platforms receives their number, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetPlatformIDs.html">Specification</a>
     */
    public static int clGetPlatformIDs(
            int num_entries, cl_platform_id @Nullable [] platforms, int @Nullable [] num_platforms) {
        long[] tokens = Handles.room(platforms);
        return Handles.listed(
                Native.getPlatformIds(num_entries, tokens, num_platforms), Kind.PLATFORM, tokens, platforms);
    }

    /**
     * Asks about a platform.
     *
     * @param platform the platform, or null for the default one
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetPlatformInfo.html">Specification</a>
     */
    public static int clGetPlatformInfo(
            @Nullable cl_platform_id platform,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.PLATFORM, platform, 0, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Lists a platform's devices of a type.
     *
     * @param platform the platform, or null for the default one
     * @param device_type a set of {@code CL_DEVICE_TYPE_*} flags
     * @param num_entries the room in the list
     * @param devices receives the devices, or null
     * @param num_devices receives their number, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetDeviceIDs.html">Specification</a>
     */
    public static int clGetDeviceIDs(
            @Nullable cl_platform_id platform,
            long device_type,
            int num_entries,
            cl_device_id @Nullable [] devices,
            int @Nullable [] num_devices) {
        long[] tokens = Handles.room(devices);
        return Handles.listed(
                Native.getDeviceIds(Handles.of(platform), device_type, num_entries, tokens, num_devices),
                Kind.DEVICE,
                tokens,
                devices);
    }

    /**
     * Asks about a device.
     *
     * @param device the device
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetDeviceInfo.html">Specification</a>
     */
    public static int clGetDeviceInfo(
            cl_device_id device,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.askOften(
                QueryTopic.DEVICE, device, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Partitions a device.
     *
     * @param in_device the device
     * @param properties how to partition it
     * @param num_devices the room in {@code out_devices}
     * @param out_devices receives the sub-devices, or null
     * @param num_devices_ret receives their number, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateSubDevices.html">Specification</a>
     */
    public static int clCreateSubDevices(
            cl_device_id in_device,
            cl_device_partition_property properties,
            int num_devices,
            cl_device_id @Nullable [] out_devices,
            int @Nullable [] num_devices_ret) {
        long[] tokens = Handles.room(out_devices);
        return Handles.listed(
                Native.createSubDevices(
                        Handles.of(in_device), Flat.of(properties), num_devices, tokens, num_devices_ret),
                Kind.DEVICE,
                tokens,
                out_devices);
    }

    /**
     * Adds a reference to a sub-device.
     *
     * @param device the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainDevice.html">Specification</a>
     */
    public static int clRetainDevice(cl_device_id device) {
        return Handles.retain(Kind.DEVICE, device);
    }

    /**
     * Gives up a reference to a sub-device. After the last one, calls refuse the handle.
     *
     * @param device the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseDevice.html">Specification</a>
     */
    public static int clReleaseDevice(cl_device_id device) {
        return Handles.release(Kind.DEVICE, device);
    }

    /**
     * Reads the device's and the host's timers at one moment (OpenCL 2.1).
     *
     * @param device the device
     * @param device_timestamp receives the device's time in nanoseconds
     * @param host_timestamp receives the host's time in nanoseconds
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetDeviceAndHostTimer.html">Specification</a>
     */
    public static int clGetDeviceAndHostTimer(cl_device_id device, long[] device_timestamp, long[] host_timestamp) {
        return Failures.noted(Native.getTimer(Handles.of(device), true, device_timestamp, host_timestamp));
    }

    /**
     * Reads the host's timer as the device sees it (OpenCL 2.1).
     *
     * @param device the device
     * @param host_timestamp receives the host's time in nanoseconds
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetHostTimer.html">Specification</a>
     */
    public static int clGetHostTimer(cl_device_id device, long[] host_timestamp) {
        return Failures.noted(Native.getTimer(Handles.of(device), false, null, host_timestamp));
    }

    /**
     * Finds an extension function's address, for a native library or {@code java.lang.foreign} to call (OpenCL 1.2).
     * Ochre checks nothing in such calls, and an address does not prove that a device has the extension.
     *
     * @param platform the platform
     * @param func_name the function's name
     * @return the address, or 0 if there is no such function or the call fails
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetExtensionFunctionAddressForPlatform.html">Specification</a>
     */
    public static long clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, String func_name) {
        long[] address = new long[1];
        Failures.noted(Native.getFunctionAddress(true, Handles.of(platform), Native.utf8(func_name), address));
        return address[0];
    }

    /**
     * Finds an extension function's address in whichever platform the loader chooses by the name's suffix.
     *
     * @param func_name the function's name
     * @return the address, or 0 if there is no such function or the call fails
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetExtensionFunctionAddress.html">Specification</a>
     * @deprecated since OpenCL 1.2: use {@link CL#clGetExtensionFunctionAddressForPlatform}
     */
    @Deprecated
    public static long clGetExtensionFunctionAddress(String func_name) {
        long[] address = new long[1];
        Failures.noted(Native.getFunctionAddress(false, 0, Native.utf8(func_name), address));
        return address[0];
    }
}
