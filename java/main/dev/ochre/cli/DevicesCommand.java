package dev.ochre.cli;

import dev.ochre.Device;
import dev.ochre.Platform;
import dev.ochre.error.DeviceNotFoundException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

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
        Optional<Device> selected = selectedOrWarn(machine);
        if (arguments.isEmpty()) {
            machine.platforms().forEach(platform -> print(machine, platform));
            selected.ifPresent(
                    device -> System.out.println(Machine.DEVICE_VARIABLE + " selects " + machine.title(device)));
        } else {
            Map<String, Object> fields = new LinkedHashMap<>();
            fields.put(
                    "platforms",
                    machine.platforms().stream()
                            .map(platform -> fields(machine, platform))
                            .toList());
            selected.ifPresent(device -> fields.put("selected", machine.indexOf(device)));
            System.out.println(Json.of(fields));
        }
        machine.requireDevice();
        return true;
    }

    /** A selection that fits no device must not cost the list, which is how to find one that does. */
    private static Optional<Device> selectedOrWarn(Machine machine) {
        try {
            return machine.selected();
        } catch (DeviceNotFoundException miss) {
            System.err.println("ochre: " + miss.getMessage());
            return Optional.empty();
        }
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
        List<Long> itemSizes = device.maxWorkItemSizes();
        String itemSizesText = itemSizes.stream().map(String::valueOf).collect(Collectors.joining(" x "));
        Set<String> extensions = device.extensions();
        return List.of(
                Fact.plain("type", "Type", types(device)),
                Fact.plain("vendor", "Vendor", device.vendor()),
                Fact.plain("version", "Version", device.versionText()),
                Fact.plain("driverVersion", "Driver", device.driverVersion()),
                Fact.plain("computeUnits", "Compute units", device.computeUnits()),
                Fact.plain("clockMhz", "Clock, MHz", device.clockMegahertz()),
                Fact.bytes("globalMemoryBytes", "Global memory", device.globalMemoryBytes()),
                Fact.bytes("maxAllocationBytes", "Largest buffer", device.maxAllocationBytes()),
                Fact.bytes("localMemoryBytes", "Local memory", device.localMemoryBytes()),
                Fact.bytes("constantMemoryBytes", "Constant memory", device.constantMemoryBytes()),
                Fact.plain("maxWorkGroupSize", "Work-group size", device.maxWorkGroupSize()),
                new Fact("maxWorkItemSizes", itemSizes, "Work-item sizes", itemSizesText),
                Fact.flag("images", "Images", device.supportsImages()),
                Fact.flag("doubles", "Doubles", device.supportsDoubles()),
                new Fact("extensions", extensions, "Extensions", extensions.size() + " (--json lists them)"));
    }

    private static String types(Device device) {
        return Stream.of(Device.Type.CPU, Device.Type.GPU, Device.Type.ACCELERATOR, Device.Type.CUSTOM)
                .filter(device.types()::contains)
                .map(Device.Type::name)
                .collect(Collectors.joining(" "));
    }

    private static void print(Machine machine, Platform platform) {
        System.out.println("Platform: " + platform.name() + ", " + platform.versionText());
        List<Device> devices = platform.devices();
        if (devices.isEmpty()) {
            System.out.println("  No devices");
        }
        for (Device device : devices) {
            System.out.println("  Device " + machine.indexOf(device) + ": " + device.name());
            facts(device).forEach(fact -> System.out.printf("    %-17s%s%n", fact.label(), fact.text()));
        }
    }

    private static Map<String, Object> fields(Machine machine, Platform platform) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", platform.name());
        fields.put("vendor", platform.vendor());
        fields.put("version", platform.versionText());
        fields.put(
                "devices",
                platform.devices().stream()
                        .map(device -> fields(machine, device))
                        .toList());
        return fields;
    }

    private static Map<String, Object> fields(Machine machine, Device device) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("index", machine.indexOf(device));
        fields.put("name", device.name());
        facts(device).forEach(fact -> fields.put(fact.key(), fact.value()));
        return fields;
    }
}
