package org.jocl;

import dev.ochre.internal.Native;
import dev.ochre.internal.Protocol.QueryTopic;
import dev.ochre.internal.result.Failures;
import org.jspecify.annotations.Nullable;

/** Programs. */
@Topic
final class Programs {
    private Programs() {}

    /**
     * Creates a program from source text, which the compiler gets as UTF-8.
     *
     * @param context the context
     * @param count how many leading elements of {@code strings} to join
     * @param strings the source
     * @param lengths how many bytes of each string to use, with 0 for all; or null
     * @param errcode_ret receives the status, or null
     * @return the program, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateProgramWithSource.html">Specification</a>
     */
    public static cl_program clCreateProgramWithSource(
            cl_context context, int count, String[] strings, long @Nullable [] lengths, int @Nullable [] errcode_ret) {
        cl_program blank = new cl_program();
        long token = Native.createProgramWithSource(
                Handles.of(context), count, Flat.utf8(count, strings), lengths, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a program from a source file's bytes, which are not decoded. A byte order mark is dropped. Only Ochre has
     * this function.
     *
     * @param context the context
     * @param source the file's bytes
     * @param errcode_ret receives the status, or null
     * @return the program, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     */
    public static cl_program clCreateProgramWithSourceBytes(
            cl_context context, byte[] source, int @Nullable [] errcode_ret) {
        cl_program blank = new cl_program();
        long token = Native.createProgramWithSource(Handles.of(context), 1, new byte[][] {source}, null, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a program from binaries that {@link CL#CL_PROGRAM_BINARIES} gave.
     *
     * @param context the context
     * @param num_devices how many leading elements of {@code device_list} to use
     * @param device_list the devices that the binaries are for
     * @param lengths the size of each binary
     * @param binaries a binary for each device
     * @param binary_status receives each binary's status, or null
     * @param errcode_ret receives the status, or null
     * @return the program, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateProgramWithBinary.html">Specification</a>
     */
    public static cl_program clCreateProgramWithBinary(
            cl_context context,
            int num_devices,
            cl_device_id[] device_list,
            long[] lengths,
            byte[][] binaries,
            int @Nullable [] binary_status,
            int @Nullable [] errcode_ret) {
        cl_program blank = new cl_program();
        long token = Native.createProgramWithBinary(
                Handles.of(context),
                num_devices,
                Handles.of(num_devices, device_list),
                lengths,
                binaries,
                binary_status,
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a program from kernels that are built into devices.
     *
     * @param context the context
     * @param num_devices how many leading elements of {@code device_list} to use
     * @param device_list the devices
     * @param kernel_names the kernels' names, with semicolons between
     * @param errcode_ret receives the status, or null
     * @return the program, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateProgramWithBuiltInKernels.html">Specification</a>
     */
    public static cl_program clCreateProgramWithBuiltInKernels(
            cl_context context,
            int num_devices,
            cl_device_id[] device_list,
            String kernel_names,
            int @Nullable [] errcode_ret) {
        cl_program blank = new cl_program();
        long token = Native.createProgramWithBuiltInKernels(
                Handles.of(context),
                num_devices,
                Handles.of(num_devices, device_list),
                Native.utf8(kernel_names),
                errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a program from a SPIR-V module (OpenCL 2.1).
     *
     * @param context the context
     * @param il the module
     * @param length how many of its bytes to use
     * @param errcode_ret receives the status, or null
     * @return the program, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateProgramWithIL.html">Specification</a>
     */
    public static cl_program clCreateProgramWithIL(
            cl_context context, byte[] il, long length, int @Nullable [] errcode_ret) {
        cl_program blank = new cl_program();
        long token = Native.createProgramWithIl(false, Handles.of(context), il, length, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Creates a program from a SPIR-V module ({@code cl_khr_il_program}).
     *
     * @param context the context
     * @param il the module
     * @param length how many of its bytes to use
     * @param errcode_ret receives the status, or null
     * @return the program, or null after a failure
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCreateProgramWithILKHR.html">Specification</a>
     */
    public static cl_program clCreateProgramWithILKHR(
            cl_context context, byte[] il, long length, int @Nullable [] errcode_ret) {
        cl_program blank = new cl_program();
        long token = Native.createProgramWithIl(true, Handles.of(context), il, length, errcode_ret);
        return Handles.created(blank, token);
    }

    /**
     * Sets a specialisation constant of a SPIR-V program, for its next build (OpenCL 2.2).
     *
     * @param program the program
     * @param spec_id the constant's ID in the module
     * @param spec_size its size in bytes
     * @param spec_value its value
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetProgramSpecializationConstant.html">Specification</a>
     */
    public static int clSetProgramSpecializationConstant(
            cl_program program, int spec_id, long spec_size, Pointer spec_value) {
        return Failures.noted(Native.setProgramSpecializationConstant(
                Handles.of(program),
                spec_id,
                spec_size,
                Host.base(spec_value),
                Host.offset(spec_value),
                Host.extent(spec_value)));
    }

    /**
     * Registers a callback for when a program is destroyed (OpenCL 2.2).
     *
     * @param program the program
     * @param pfn_notify the callback
     * @param user_data handed to the callback; may be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clSetProgramReleaseCallback.html">Specification</a>
     * @deprecated OpenCL 3.0 made it optional, and few drivers have it.
     */
    @Deprecated
    public static int clSetProgramReleaseCallback(
            cl_program program, ProgramReleaseCallbackFunction pfn_notify, @Nullable Object user_data) {
        return Failures.noted(Native.setDestructorCallback(
                Kind.PROGRAM.code(), Handles.of(program), Upcalls.of(pfn_notify, user_data)));
    }

    /**
     * Adds a reference to a program.
     *
     * @param program the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clRetainProgram.html">Specification</a>
     */
    public static int clRetainProgram(cl_program program) {
        return Handles.retain(Kind.PROGRAM, program);
    }

    /**
     * Gives up a reference to a program. After the last one, calls refuse the handle.
     *
     * @param program the object
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clReleaseProgram.html">Specification</a>
     */
    public static int clReleaseProgram(cl_program program) {
        return Handles.release(Kind.PROGRAM, program);
    }

    /**
     * Compiles and links a program. The exception for a failed build carries the log.
     *
     * @param program the program
     * @param num_devices how many leading elements of {@code device_list} to use
     * @param device_list the devices, or null for all
     * @param options the options, or null
     * @param pfn_notify called when the build has ended; with null, the call waits for that
     * @param user_data handed to the callback; may be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clBuildProgram.html">Specification</a>
     */
    public static int clBuildProgram(
            cl_program program,
            int num_devices,
            cl_device_id @Nullable [] device_list,
            @Nullable String options,
            @Nullable BuildProgramFunction pfn_notify,
            @Nullable Object user_data) {
        return Failures.noted(Native.buildProgram(
                Handles.of(program),
                num_devices,
                Handles.of(num_devices, device_list),
                Native.utf8(options),
                Upcalls.of(pfn_notify, user_data)));
    }

    /**
     * Compiles a program for {@link CL#clLinkProgram}. The exception for a failed compile carries the log.
     *
     * @param program the program
     * @param num_devices how many leading elements of {@code device_list} to use
     * @param device_list the devices, or null for all
     * @param options the options, or null
     * @param num_input_headers how many leading elements of {@code input_headers} to use
     * @param input_headers programs whose source may be included, or null
     * @param header_include_names the name by which each is included, or null
     * @param pfn_notify called when the compile has ended; with null, the call waits for that
     * @param user_data handed to the callback; may be null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clCompileProgram.html">Specification</a>
     */
    public static int clCompileProgram(
            cl_program program,
            int num_devices,
            cl_device_id @Nullable [] device_list,
            @Nullable String options,
            int num_input_headers,
            cl_program @Nullable [] input_headers,
            String @Nullable [] header_include_names,
            @Nullable BuildProgramFunction pfn_notify,
            @Nullable Object user_data) {
        return Failures.noted(Native.compileProgram(
                Handles.of(program),
                num_devices,
                Handles.of(num_devices, device_list),
                Native.utf8(options),
                num_input_headers,
                Handles.of(num_input_headers, input_headers),
                Flat.utf8(num_input_headers, header_include_names),
                Upcalls.of(pfn_notify, user_data)));
    }

    /**
     * Links compiled programs into a new one, and waits for that. The exception for a failed link carries the log.
     *
     * @param context the context
     * @param num_devices how many leading elements of {@code device_list} to use
     * @param device_list the devices, or null for all
     * @param options the options, or null
     * @param num_input_programs how many leading elements of {@code input_programs} to link
     * @param input_programs compiled programs or libraries
     * @param pfn_notify called when the link has ended, or null
     * @param user_data handed to the callback; may be null
     * @param errcode_ret receives the status, or null
     * @return the program, or null after a failure. Most drivers give a program for a failed link too, which has the
     *     log and must be released
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clLinkProgram.html">Specification</a>
     */
    public static cl_program clLinkProgram(
            cl_context context,
            int num_devices,
            cl_device_id @Nullable [] device_list,
            @Nullable String options,
            int num_input_programs,
            cl_program[] input_programs,
            @Nullable BuildProgramFunction pfn_notify,
            @Nullable Object user_data,
            int @Nullable [] errcode_ret) {
        int[] status = errcode_ret == null || errcode_ret.length == 0 ? new int[1] : errcode_ret;
        cl_program blank = new cl_program();
        long token = Native.linkProgram(
                Handles.of(context),
                num_devices,
                Handles.of(num_devices, device_list),
                Native.utf8(options),
                num_input_programs,
                Handles.of(num_input_programs, input_programs),
                Upcalls.of(pfn_notify, user_data),
                status);
        if (token != 0) {
            // A failed link may give a program too.
            Failures.noted(status[0]);
        }
        return Handles.created(blank, token);
    }

    /**
     * Lets the default platform unload its compiler.
     *
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clUnloadCompiler.html">Specification</a>
     * @deprecated OpenCL 1.2 has {@link CL#clUnloadPlatformCompiler}.
     */
    @Deprecated
    public static int clUnloadCompiler() {
        return Failures.noted(Native.unloadCompiler());
    }

    /**
     * Lets a platform unload its compiler.
     *
     * @param platform the platform
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clUnloadPlatformCompiler.html">Specification</a>
     */
    public static int clUnloadPlatformCompiler(cl_platform_id platform) {
        return Failures.noted(Native.unloadPlatformCompiler(Handles.of(platform)));
    }

    /**
     * Asks about a program. For {@link CL#CL_PROGRAM_BINARIES}, pass a pointer to one pointer for each device.
     *
     * @param program the program
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetProgramInfo.html">Specification</a>
     */
    public static int clGetProgramInfo(
            cl_program program,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.askProgram(program, param_name, param_value_size, param_value, param_value_size_ret);
    }

    /**
     * Asks about a program's last build for a device.
     *
     * @param program the program
     * @param device the device
     * @param param_name what to ask for
     * @param param_value_size the room at {@code param_value} in bytes
     * @param param_value receives the answer, or null
     * @param param_value_size_ret receives the answer's size in bytes, or null
     * @return {@link CL#CL_SUCCESS}, or the error code
     * @throws CLException on an error, if {@linkplain CL#setExceptionsEnabled exceptions are enabled}
     * @see <a href="https://registry.khronos.org/OpenCL/sdk/3.0/docs/man/html/clGetProgramBuildInfo.html">Specification</a>
     */
    public static int clGetProgramBuildInfo(
            cl_program program,
            cl_device_id device,
            int param_name,
            long param_value_size,
            @Nullable Pointer param_value,
            long @Nullable [] param_value_size_ret) {
        return Query.ask(
                QueryTopic.BUILD,
                program,
                Handles.of(device),
                param_name,
                param_value_size,
                param_value,
                param_value_size_ret);
    }
}
