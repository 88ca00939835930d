package dev.ochre.bench;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;

/** The device that every contender uses, by its place in the loader's lists. */
record Device(int platform, int index, String type, boolean images, long largestBuffer, String name, String driver) {
    /** Chooses from the list that the C program prints. */
    static Device choose(List<String> listing, String wanted) {
        List<Device> devices = listing.stream().map(Device::parse).toList();
        String lower = wanted.toLowerCase(Locale.ROOT);
        boolean byType = lower.equals("gpu") || lower.equals("cpu");
        return devices.stream()
                .filter(device -> byType
                        ? device.type.equals(lower)
                        : device.name.toLowerCase(Locale.ROOT).contains(lower))
                .min(Comparator.comparing(device -> !device.isGpu()))
                .orElseThrow(() -> new IllegalArgumentException("no device matches '" + wanted + "'; there are: "
                        + devices.stream().map(Device::name).toList()));
    }

    private static Device parse(String line) {
        String[] fields = line.split("\t", -1);
        return new Device(
                Integer.parseInt(fields[0]),
                Integer.parseInt(fields[1]),
                fields[2],
                fields[3].equals("1"),
                Long.parseLong(fields[4]),
                fields[5].strip(),
                fields[6].strip());
    }

    boolean isGpu() {
        return type.equals("gpu");
    }
}
