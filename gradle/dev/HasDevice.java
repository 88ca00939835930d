import org.jocl.CL;
import org.jocl.cl_platform_id;

/** Exits with 0 if any platform has a device. */
final class HasDevice {
    private HasDevice() {}

    public static void main(String[] arguments) {
        int[] count = {0};
        CL.clGetPlatformIDs(0, null, count);
        cl_platform_id[] platforms = new cl_platform_id[count[0]];
        CL.clGetPlatformIDs(platforms.length, platforms, null);
        for (cl_platform_id platform : platforms) {
            if (CL.clGetDeviceIDs(platform, CL.CL_DEVICE_TYPE_ALL, 0, null, count) == CL.CL_SUCCESS) {
                System.exit(0);
            }
        }
        System.exit(1);
    }
}
