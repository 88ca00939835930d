package dev.ochre;

import static java.util.stream.Collectors.joining;
import static org.jocl.CL.CL_DEVICE_NOT_FOUND;

import dev.ochre.internal.handle.Calls;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Picks a device by index, type or name. */
final class DeviceChoice {
    /** A discrete GPU beats an integrated one whatever their counts, since vendors' compute units do not compare. */
    private static final Comparator<Device> BEST_FIRST = Comparator.comparing(Device::type)
            .thenComparing(Device::sharesHostMemory)
            .thenComparingLong(device -> -(long) device.computeUnits() * device.clockMegahertz());

    private DeviceChoice() {}

    /** A blank {@code wanted} fits every device; {@code origin} says in a message where it came from. */
    static Device choose(List<Device> devices, String wanted, String origin) {
        String text = lowerCase(wanted.strip());
        // One or two digits are an index; "4090" is a part of a name.
        Predicate<Device> fits = text.matches("[0-9]{1,2}")
                ? device -> devices.indexOf(device) == Integer.parseInt(text)
                : describedBy(text);
        return devices.stream()
                .filter(fits.and(Device::isAvailable))
                .min(BEST_FIRST)
                .orElseThrow(() -> Calls.failure(CL_DEVICE_NOT_FOUND, "Device.select", miss(devices, wanted, origin)));
    }

    private static Predicate<Device> describedBy(String text) {
        if (Arrays.stream(Device.Type.values()).anyMatch(type -> type.name().equalsIgnoreCase(text))) {
            return device -> device.type().name().equalsIgnoreCase(text);
        }
        return device -> lowerCase(device.name()).contains(text)
                || lowerCase(device.platform().name()).contains(text);
    }

    private static String miss(List<Device> devices, String wanted, String origin) {
        if (devices.isEmpty()) {
            return "no platform has a device; \"java -jar ochre.jar doctor\" says why";
        }
        return IntStream.range(0, devices.size())
                .mapToObj(i ->
                        "\n  " + i + ": " + devices.get(i) + (devices.get(i).isAvailable() ? "" : ", unavailable"))
                .collect(joining("", "no device fits " + origin + '"' + wanted + "\"; there are:", ""));
    }

    private static String lowerCase(String text) {
        return text.toLowerCase(Locale.ROOT);
    }
}
