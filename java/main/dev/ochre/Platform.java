package dev.ochre;

import static dev.ochre.internal.handle.Calls.check;
import static org.jocl.CL.CL_DEVICE_NOT_FOUND;
import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_PLATFORM_EXTENSIONS;
import static org.jocl.CL.CL_PLATFORM_NAME;
import static org.jocl.CL.CL_PLATFORM_VENDOR;
import static org.jocl.CL.CL_PLATFORM_VERSION;
import static org.jocl.CL.clGetDeviceIDs;
import static org.jocl.CL.clGetPlatformIDs;
import static org.jocl.CL.clGetPlatformInfo;

import dev.ochre.internal.Native;
import dev.ochre.internal.handle.Info;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.jocl.CLException;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;
import org.jspecify.annotations.Nullable;

/** One vendor's OpenCL driver. */
public final class Platform {
    private final cl_platform_id handle;
    private final Info info;
    private final String name;

    private Platform(cl_platform_id handle) {
        this.handle = handle;
        this.info = (query, size, value, out) -> clGetPlatformInfo(handle, query, size, value, out);
        this.name = info.text(CL_PLATFORM_NAME);
    }

    /** {@return the installed platforms} If there is none, the exception says how to find out why. */
    public static List<Platform> all() {
        int[] count = new int[1];
        check(clGetPlatformIDs(0, null, count));
        cl_platform_id[] handles = new cl_platform_id[count[0]];
        if (handles.length > 0) {
            check(clGetPlatformIDs(handles.length, handles, null));
        }
        return Arrays.stream(handles).map(Platform::new).toList();
    }

    /**
     * {@return the dynamic linker's reason for not opening a driver's library, if it does not} OpenCL's loader leaves such
     * a driver out without a word. Opening a library runs its code.
     *
     * @param library a name or path, as an {@code .icd} file has it
     */
    public static Optional<String> loadProblem(String library) {
        return Optional.ofNullable(Native.tryLibrary(Objects.requireNonNull(library, "library")));
    }

    /**
     * {@return the platform behind a handle}
     *
     * @param handle a platform from {@code org.jocl}
     */
    public static Platform wrap(cl_platform_id handle) {
        return new Platform(handle);
    }

    /** {@return the handle for use with <code>org.jocl</code>} */
    public cl_platform_id handle() {
        return handle;
    }

    /** {@return this platform's devices, possibly none} */
    public List<Device> devices() {
        int[] count = new int[1];
        try {
            check(clGetDeviceIDs(handle, CL_DEVICE_TYPE_ALL, 0, null, count));
        } catch (CLException failure) {
            if (failure.getStatus() == CL_DEVICE_NOT_FOUND) {
                return List.of();
            }
            throw failure;
        }
        cl_device_id[] handles = new cl_device_id[count[0]];
        check(clGetDeviceIDs(handle, CL_DEVICE_TYPE_ALL, handles.length, handles, null));
        return Arrays.stream(handles).map(Device::borrow).toList();
    }

    /** {@return the platform's name} */
    public String name() {
        return name;
    }

    /** {@return the vendor's name} */
    public String vendor() {
        return info.text(CL_PLATFORM_VENDOR);
    }

    /** {@return the OpenCL version that the platform implements} */
    public Version version() {
        return Version.parse(versionText());
    }

    /** {@return the OpenCL version as the platform words it, with the vendor's additions} */
    public String versionText() {
        return info.text(CL_PLATFORM_VERSION);
    }

    /** {@return the extensions that all of the platform's devices have} */
    public Set<String> extensions() {
        return info.wordSet(CL_PLATFORM_EXTENSIONS);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Platform platform && handle.equals(platform.handle);
    }

    @Override
    public int hashCode() {
        return handle.hashCode();
    }

    @Override
    public String toString() {
        return name;
    }
}
