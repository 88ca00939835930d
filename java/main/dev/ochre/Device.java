package dev.ochre;

import dev.ochre.internal.handle.Calls;
import dev.ochre.internal.handle.Info;
import dev.ochre.internal.handle.Kind;
import dev.ochre.internal.lease.Lease;
import dev.ochre.internal.result.Tokens;
import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jocl.CL;
import org.jocl.CLException;
import org.jocl.cl_device_id;
import org.jocl.cl_device_partition_property;
import org.jocl.cl_platform_id;
import org.jspecify.annotations.Nullable;

/** A GPU, CPU or other processor that runs kernels. */
public final class Device {
    /** The kinds of device, from the most to the least preferred. */
    public enum Type {
        /** A graphics processor. */
        GPU,
        /** The host's processor. */
        CPU,
        /** A dedicated accelerator, such as an FPGA. */
        ACCELERATOR,
        /** A device that runs only its built-in kernels. */
        CUSTOM
    }

    /** What the compute units of a sub-device can have in common. */
    public enum Affinity {
        /** A NUMA node. */
        NUMA(CL.CL_DEVICE_AFFINITY_DOMAIN_NUMA),
        /** A level 4 data cache. */
        L4_CACHE(CL.CL_DEVICE_AFFINITY_DOMAIN_L4_CACHE),
        /** A level 3 data cache. */
        L3_CACHE(CL.CL_DEVICE_AFFINITY_DOMAIN_L3_CACHE),
        /** A level 2 data cache. */
        L2_CACHE(CL.CL_DEVICE_AFFINITY_DOMAIN_L2_CACHE),
        /** A level 1 data cache. */
        L1_CACHE(CL.CL_DEVICE_AFFINITY_DOMAIN_L1_CACHE),
        /** The first of the others along which the device can be split. */
        NEXT(CL.CL_DEVICE_AFFINITY_DOMAIN_NEXT_PARTITIONABLE);

        private final long domain;

        Affinity(long domain) {
            this.domain = domain;
        }
    }

    private final cl_device_id handle;
    private final Info info;
    private final String name;

    private Device(cl_device_id handle) {
        this.handle = handle;
        this.info = Kind.DEVICE.info(handle);
        this.name = info.text(CL.CL_DEVICE_NAME);
    }

    /** {@return the devices of all platforms, in the order that <code>OCHRE_DEVICE</code> counts them} */
    public static List<Device> all() {
        return Platform.all().stream()
                .flatMap(platform -> platform.devices().stream())
                .toList();
    }

    /**
     * {@return the default device} That is what the environment variable {@code OCHRE_DEVICE} {@linkplain #select
     * selects}; without it, the best GPU, else the CPU.
     */
    public static Device preferred() {
        String wanted = System.getenv("OCHRE_DEVICE");
        return DeviceChoice.choose(all(), wanted == null ? "" : wanted, "OCHRE_DEVICE=");
    }

    /**
     * {@return the best device that fits a description} If none does, the exception lists those that exist.
     *
     * @param wanted an index into {@link #all()}, a {@link Type}, or a part of a device's or platform's name, in any
     *     letter case
     */
    public static Device select(String wanted) {
        return DeviceChoice.choose(all(), wanted, "");
    }

    /**
     * {@return the device behind a handle} For a sub-device it takes a reference of its own, which it gives up when it
     * has been collected.
     *
     * @param handle a device from {@code org.jocl}
     */
    public static Device wrap(cl_device_id handle) {
        if (parentOf(handle) == null) {
            return new Device(handle);
        }
        return Kind.DEVICE.share(handle, own -> {
            Device device = new Device(own);
            cl_device_id copy = Tokens.copy(own);
            Lease unused = new Lease(own, end -> Kind.DEVICE.release(copy));
            return device;
        });
    }

    /** {@return the most sub-devices that this device can be split into; 0 or 1 if it cannot be split} */
    public int maxSubDevices() {
        return info.int32(CL.CL_DEVICE_PARTITION_MAX_SUB_DEVICES);
    }

    /**
     * {@return as many sub-devices of one size as fit into this device} Like all sub-devices, they are released when they
     * have been collected.
     *
     * @param computeUnits the compute units of each
     */
    public List<Device> splitEqually(int computeUnits) {
        requireComputeUnits(computeUnits);
        cl_device_partition_property how = new cl_device_partition_property();
        how.addProperty(CL.CL_DEVICE_PARTITION_EQUALLY, computeUnits);
        return split(how);
    }

    /**
     * {@return a sub-device for each count}
     *
     * @param computeUnits the compute units of each
     */
    public List<Device> splitByCounts(int... computeUnits) {
        requireComputeUnits(computeUnits);
        // The list is a name, the counts and a 0, but is built in pairs.
        long[] words = Arrays.copyOf(Launch.widen(computeUnits), computeUnits.length + 2);
        cl_device_partition_property how = new cl_device_partition_property();
        how.addProperty(CL.CL_DEVICE_PARTITION_BY_COUNTS, words[0]);
        for (int i = 1; i <= computeUnits.length; i += 2) {
            how.addProperty(words[i], words[i + 1]);
        }
        return split(how);
    }

    /**
     * {@return a sub-device for each group of compute units that share a cache or a memory}
     *
     * @param shared what the compute units of a sub-device have in common
     */
    public List<Device> splitByAffinity(Affinity shared) {
        cl_device_partition_property how = new cl_device_partition_property();
        how.addProperty(CL.CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, shared.domain);
        return split(how);
    }

    private void requireComputeUnits(int... counts) {
        boolean arePositive = counts.length > 0 && Arrays.stream(counts).allMatch(count -> count > 0);
        if (!arePositive || Arrays.stream(counts).asLongStream().sum() > computeUnits()) {
            throw new IllegalArgumentException("cannot take " + Arrays.toString(counts) + " of the " + computeUnits()
                    + " compute units of " + name);
        }
    }

    private List<Device> split(cl_device_partition_property how) {
        int[] count = new int[1];
        Calls.check(CL.clCreateSubDevices(handle, how, 0, null, count));
        cl_device_id[] parts = new cl_device_id[count[0]];
        Calls.check(CL.clCreateSubDevices(handle, how, parts.length, parts, null));
        try {
            return Arrays.stream(parts).map(Device::wrap).toList();
        } finally {
            for (cl_device_id part : parts) {
                Kind.DEVICE.release(part);
            }
            Reference.reachabilityFence(handle);
        }
    }

    /** {@return the device that this one was split from, if it is a sub-device} */
    public Optional<Device> parent() {
        return Optional.ofNullable(parentOf(handle)).map(Device::wrap);
    }

    /** A device that its platform or a context keeps alive. */
    static Device borrow(cl_device_id handle) {
        return new Device(handle);
    }

    private static @Nullable cl_device_id parentOf(cl_device_id handle) {
        try {
            cl_device_id parent = Kind.DEVICE.info(handle).handle(CL.CL_DEVICE_PARENT_DEVICE, new cl_device_id());
            return parent.getNativePointer() != 0 ? parent : null;
        } catch (CLException beforeOpenCl12) {
            return null;
        }
    }

    /** {@return the handle for use with <code>org.jocl</code>} */
    public cl_device_id handle() {
        return handle;
    }

    /** {@return the platform that drives this device} */
    public Platform platform() {
        return Platform.wrap(info.handle(CL.CL_DEVICE_PLATFORM, new cl_platform_id()));
    }

    /** {@return the device's name} */
    public String name() {
        return name;
    }

    /** {@return the vendor's name} */
    public String vendor() {
        return info.text(CL.CL_DEVICE_VENDOR);
    }

    /** {@return the kind of device} */
    public Type type() {
        return types().stream().findFirst().orElse(Type.CUSTOM);
    }

    /** {@return every kind of device that this claims to be} A simulator may claim several. */
    public Set<Type> types() {
        long bits = info.int64(CL.CL_DEVICE_TYPE);
        Set<Type> types = EnumSet.noneOf(Type.class);
        for (Type type : Type.values()) {
            if ((bits & bitOf(type)) != 0) {
                types.add(type);
            }
        }
        return Collections.unmodifiableSet(types);
    }

    private static long bitOf(Type type) {
        return switch (type) {
            case GPU -> CL.CL_DEVICE_TYPE_GPU;
            case CPU -> CL.CL_DEVICE_TYPE_CPU;
            case ACCELERATOR -> CL.CL_DEVICE_TYPE_ACCELERATOR;
            case CUSTOM -> CL.CL_DEVICE_TYPE_CUSTOM;
        };
    }

    /** {@return the OpenCL version that the device implements} */
    public Version version() {
        return Version.parse(versionText());
    }

    /** {@return the OpenCL version as the device words it, with the vendor's additions} */
    public String versionText() {
        return info.text(CL.CL_DEVICE_VERSION);
    }

    /** {@return the driver's own version, in the vendor's format} */
    public String driverVersion() {
        return info.text(CL.CL_DRIVER_VERSION);
    }

    /** {@return the names of the device's extensions} */
    public Set<String> extensions() {
        return info.wordSet(CL.CL_DEVICE_EXTENSIONS);
    }

    /** {@return whether the device accepts work} */
    public boolean isAvailable() {
        return info.int32(CL.CL_DEVICE_AVAILABLE) != 0;
    }

    /** {@return the number of cores or multiprocessors} */
    public int computeUnits() {
        return info.int32(CL.CL_DEVICE_MAX_COMPUTE_UNITS);
    }

    /** {@return the highest clock frequency, in MHz} */
    public int clockMegahertz() {
        return info.int32(CL.CL_DEVICE_MAX_CLOCK_FREQUENCY);
    }

    /** {@return the size of the device's memory} */
    public long globalMemoryBytes() {
        return info.int64(CL.CL_DEVICE_GLOBAL_MEM_SIZE);
    }

    /** {@return the size of the memory that a work-group shares} */
    public long localMemoryBytes() {
        return info.int64(CL.CL_DEVICE_LOCAL_MEM_SIZE);
    }

    /** {@return the size of the largest buffer for a <code>constant</code> pointer} */
    public long constantMemoryBytes() {
        return info.int64(CL.CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    }

    /** {@return the size of the largest buffer} */
    public long maxAllocationBytes() {
        return info.int64(CL.CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    }

    /** {@return what the byte offset of a slice must be a multiple of, for a kernel to take the slice} */
    public int sliceAlignmentBytes() {
        return info.int32(CL.CL_DEVICE_MEM_BASE_ADDR_ALIGN) / Byte.SIZE;
    }

    /** {@return the most work-items in a work-group} */
    public long maxWorkGroupSize() {
        return info.int64(CL.CL_DEVICE_MAX_WORK_GROUP_SIZE);
    }

    /** {@return the most work-items in each dimension of a work-group} */
    public List<Long> maxWorkItemSizes() {
        return Arrays.stream(info.int64s(CL.CL_DEVICE_MAX_WORK_ITEM_SIZES))
                .boxed()
                .toList();
    }

    /** {@return whether the device works in the host's memory, as CPUs and integrated GPUs do} */
    @SuppressWarnings("deprecation") // OpenCL has no successor to this query.
    public boolean sharesHostMemory() {
        return info.int32(CL.CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    }

    /** {@return whether kernels can use images} */
    public boolean supportsImages() {
        return info.int32(CL.CL_DEVICE_IMAGE_SUPPORT) != 0;
    }

    /** {@return whether kernels can use <code>double</code>} */
    public boolean supportsDoubles() {
        return info.int64(CL.CL_DEVICE_DOUBLE_FP_CONFIG) != 0;
    }

    /** {@return whether programs can be built from SPIR-V} */
    public boolean supportsSpirv() {
        return version().isAtLeast(2, 1) && info.text(CL.CL_DEVICE_IL_VERSION).contains("SPIR-V");
    }

    /** Everything about the device and its driver that a program binary depends on. */
    List<String> compilerIdentity() {
        Platform platform = platform();
        return List.of(platform.name(), platform.versionText(), vendor(), name, versionText(), driverVersion());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Device device && handle.equals(device.handle);
    }

    @Override
    public int hashCode() {
        return handle.hashCode();
    }

    @Override
    public String toString() {
        return name + " (" + type() + ", " + platform() + ")";
    }
}
