package dev.ochre.cli;

import static org.jocl.CL.*;

import dev.ochre.error.DeviceNotFoundException;
import dev.ochre.error.PlatformNotFoundKhrException;
import java.util.ArrayList;
import java.util.List;
import org.jocl.cl_context;
import org.jocl.cl_context_properties;
import org.jocl.cl_device_id;
import org.jocl.cl_platform_id;

/** This machine's platforms and devices. */
record Machine(List<Platform> platforms) {

    record Platform(cl_platform_id id, List<Device> devices) {
        Info info(int name) {
            return (size, value, returned) -> clGetPlatformInfo(id, name, size, value, returned);
        }
    }

    /** {@code index} counts the devices of all platforms. */
    record Device(int index, cl_platform_id platform, cl_device_id id) {
        Info info(int name) {
            return (size, value, returned) -> clGetDeviceInfo(id, name, size, value, returned);
        }

        String title() {
            return "device " + index + " (" + info(CL_DEVICE_NAME).text() + ")";
        }

        cl_context newContext() {
            cl_context_properties properties = new cl_context_properties();
            properties.addProperty(CL_CONTEXT_PLATFORM, platform);
            return clCreateContext(properties, 1, new cl_device_id[] {id}, null, null, null);
        }
    }

    /** Asks OpenCL, and switches exceptions on. */
    static Machine discover() {
        setExceptionsEnabled(true);
        List<Platform> platforms = new ArrayList<>();
        int index = 0;
        for (cl_platform_id platform : platformIds()) {
            List<Device> devices = new ArrayList<>();
            for (cl_device_id device : deviceIds(platform)) {
                devices.add(new Device(index++, platform, device));
            }
            platforms.add(new Platform(platform, devices));
        }
        return new Machine(platforms);
    }

    List<Device> devices() {
        return platforms.stream()
                .flatMap(platform -> platform.devices().stream())
                .toList();
    }

    void requireDevice() {
        if (devices().isEmpty()) {
            throw new Command.FailureException("there is no OpenCL device. " + Command.ASK_THE_DOCTOR);
        }
    }

    private static cl_platform_id[] platformIds() {
        int[] count = new int[1];
        try {
            clGetPlatformIDs(0, null, count);
        } catch (PlatformNotFoundKhrException e) {
            return new cl_platform_id[0];
        }
        cl_platform_id[] ids = new cl_platform_id[count[0]];
        if (ids.length > 0) {
            clGetPlatformIDs(ids.length, ids, null);
        }
        return ids;
    }

    private static cl_device_id[] deviceIds(cl_platform_id platform) {
        int[] count = new int[1];
        try {
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 0, null, count);
        } catch (DeviceNotFoundException e) {
            return new cl_device_id[0];
        }
        cl_device_id[] ids = new cl_device_id[count[0]];
        if (ids.length > 0) {
            clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, ids.length, ids, null);
        }
        return ids;
    }
}
