package dev.ochre;

import java.util.Arrays;
import java.util.List;

/** The work-group sizes that Ochre picks for a kernel, the same on all devices of its context. */
final class WorkGroups {
    private static final long GOOD_ON_GPU = 256;
    /** A CPU runs a group as one loop, and pays for each group. */
    private static final long GOOD_ON_CPU = 4096;
    /** Neighbours in the first dimension usually share cache lines, and a GPU runs this many in step. */
    private static final long ROW = 32;

    private static final long GROUPS_FOR_EACH_UNIT = 8;

    private final long most;
    private final long least;
    private final long units;
    private final long[] axisLimits = {Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE};

    WorkGroups(List<Device> devices, long kernelLimit) {
        boolean areCpus = devices.stream().allMatch(device -> device.type() == Device.Type.CPU);
        most = Math.min(kernelLimit, areCpus ? GOOD_ON_CPU : GOOD_ON_GPU);
        least = areCpus ? 1 : Math.min(most, ROW);
        units = devices.stream().mapToLong(Device::computeUnits).max().orElseThrow();
        for (Device device : devices) {
            List<Long> limits = device.maxWorkItemSizes();
            for (int axis = 0; axis < Math.min(axisLimits.length, limits.size()); axis++) {
                axisLimits[axis] = Math.min(axisLimits[axis], limits.get(axis));
            }
        }
    }

    /** Powers of two, since a driver may compile the kernel again for each size. Small ranges still reach every unit. */
    long[] sizeFor(long[] items) {
        double total = Arrays.stream(items).asDoubleStream().reduce(1, (a, b) -> a * b);
        long goal = Math.max(least, Math.min(most, (long) total / Math.max(1, units * GROUPS_FOR_EACH_UNIT)));
        long[] group = new long[items.length];
        Arrays.fill(group, 1);
        for (long size = 2; size <= goal; size *= 2) {
            int grown = -1;
            for (int axis = 0; axis < items.length; axis++) {
                boolean canGrow = group[axis] < items[axis] && 2 * group[axis] <= axisLimits[axis];
                boolean rowIsShort = grown == 0 && group[0] < ROW;
                if (canGrow && !rowIsShort && (grown < 0 || group[axis] < group[grown])) {
                    grown = axis;
                }
            }
            if (grown >= 0) {
                group[grown] *= 2;
            }
        }
        return group;
    }
}
