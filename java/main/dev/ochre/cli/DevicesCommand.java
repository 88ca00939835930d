package dev.ochre.cli;

import static org.jocl.CL.*;

import dev.ochre.cli.Machine.Device;
import dev.ochre.cli.Machine.Platform;
import dev.ochre.internal.trace.Json;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Lists platforms and devices. */
final class DevicesCommand implements Command {
    @Override
    public String usage() {
        return "devices [--json]";
    }

    @Override
    public String description() {
        return "Lists the OpenCL platforms and devices, with their main limits.";
    }

    @Override
    public boolean run(List<String> arguments) {
        for (String argument : arguments) {
            if (!argument.equals("--json")) {
                throw UsageException.unexpected(argument);
            }
        }
        Machine machine = Machine.discover();
        if (arguments.isEmpty()) {
            machine.platforms().forEach(DevicesCommand::print);
        } else {
            List<?> platforms =
                    machine.platforms().stream().map(DevicesCommand::fields).toList();
            System.out.println(json(Map.of("platforms", platforms)));
        }
        machine.requireDevice();
        return true;
    }

    /** One fact about a device: its JSON key and value, and its label and text for people. */
    private record Fact(String key, Object value, String label, String text) {
        static Fact plain(String key, String label, Object value) {
            return new Fact(key, value, label, value.toString());
        }

        static Fact bytes(String key, String label, long bytes) {
            int unit = Math.min(4, (63 - Long.numberOfLeadingZeros(bytes | 1)) / 10);
            String amount = String.format(Locale.ROOT, "%.1f", bytes / Math.pow(1024, unit));
            String name = List.of("bytes", "KiB", "MiB", "GiB", "TiB").get(unit);
            return new Fact(key, bytes, label, amount.replace(".0", "") + " " + name);
        }

        static Fact flag(String key, String label, boolean value) {
            return new Fact(key, value, label, value ? "yes" : "no");
        }
    }

    private static List<Fact> facts(Device device) {
        List<Long> itemSizes = device.info(CL_DEVICE_MAX_WORK_ITEM_SIZES).sizes();
        List<String> extensions = device.info(CL_DEVICE_EXTENSIONS).words();
        return List.of(
                Fact.plain("type", "Type", type(device.info(CL_DEVICE_TYPE).number())),
                Fact.plain("vendor", "Vendor", device.info(CL_DEVICE_VENDOR).text()),
                Fact.plain("version", "Version", device.info(CL_DEVICE_VERSION).text()),
                Fact.plain(
                        "driverVersion",
                        "Driver",
                        device.info(CL_DRIVER_VERSION).text()),
                Fact.plain(
                        "computeUnits",
                        "Compute units",
                        device.info(CL_DEVICE_MAX_COMPUTE_UNITS).number()),
                Fact.plain(
                        "clockMhz",
                        "Clock, MHz",
                        device.info(CL_DEVICE_MAX_CLOCK_FREQUENCY).number()),
                Fact.bytes(
                        "globalMemoryBytes",
                        "Global memory",
                        device.info(CL_DEVICE_GLOBAL_MEM_SIZE).number()),
                Fact.bytes(
                        "maxAllocationBytes",
                        "Largest buffer",
                        device.info(CL_DEVICE_MAX_MEM_ALLOC_SIZE).number()),
                Fact.bytes(
                        "localMemoryBytes",
                        "Local memory",
                        device.info(CL_DEVICE_LOCAL_MEM_SIZE).number()),
                Fact.bytes(
                        "constantMemoryBytes",
                        "Constant memory",
                        device.info(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE).number()),
                Fact.plain(
                        "maxWorkGroupSize",
                        "Work-group size",
                        device.info(CL_DEVICE_MAX_WORK_GROUP_SIZE).number()),
                new Fact(
                        "maxWorkItemSizes",
                        itemSizes,
                        "Work-item sizes",
                        itemSizes.stream().map(String::valueOf).collect(Collectors.joining(" x "))),
                Fact.flag(
                        "images", "Images", device.info(CL_DEVICE_IMAGE_SUPPORT).number() != 0),
                Fact.flag("doubles", "Doubles", extensions.contains("cl_khr_fp64")),
                new Fact("extensions", extensions, "Extensions", extensions.size() + " (--json lists them)"));
    }

    private static String type(long bits) {
        // A simulator such as Oclgrind claims several types.
        return stringFor_cl_device_type(bits & ~CL_DEVICE_TYPE_DEFAULT)
                .replace("CL_DEVICE_TYPE_", "")
                .strip();
    }

    private static void print(Platform platform) {
        System.out.println("Platform: " + platform.info(CL_PLATFORM_NAME).text() + ", "
                + platform.info(CL_PLATFORM_VERSION).text());
        if (platform.devices().isEmpty()) {
            System.out.println("  No devices");
        }
        for (Device device : platform.devices()) {
            System.out.println("  Device " + device.index() + ": "
                    + device.info(CL_DEVICE_NAME).text());
            facts(device).forEach(fact -> System.out.printf("    %-17s%s%n", fact.label(), fact.text()));
        }
    }

    private static Map<String, Object> fields(Platform platform) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", platform.info(CL_PLATFORM_NAME).text());
        fields.put("vendor", platform.info(CL_PLATFORM_VENDOR).text());
        fields.put("version", platform.info(CL_PLATFORM_VERSION).text());
        fields.put(
                "devices",
                platform.devices().stream().map(DevicesCommand::fields).toList());
        return fields;
    }

    private static Map<String, Object> fields(Device device) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("index", device.index());
        fields.put("name", device.info(CL_DEVICE_NAME).text());
        facts(device).forEach(fact -> fields.put(fact.key(), fact.value()));
        return fields;
    }

    private static String json(Object value) {
        if (value instanceof Map<?, ?> fields) {
            return fields.entrySet().stream()
                    .map(field -> json(field.getKey()) + ": " + json(field.getValue()))
                    .collect(Collectors.joining(", ", "{", "}"));
        }
        if (value instanceof List<?> items) {
            return items.stream().map(DevicesCommand::json).collect(Collectors.joining(", ", "[", "]"));
        }
        return value instanceof String text ? Json.quote(text) : value.toString();
    }
}
