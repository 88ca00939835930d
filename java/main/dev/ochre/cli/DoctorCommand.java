package dev.ochre.cli;

import dev.ochre.Context;
import dev.ochre.Device;
import dev.ochre.DeviceBuffer;
import dev.ochre.ElementType;
import dev.ochre.Platform;
import dev.ochre.error.DeviceNotFoundException;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.jocl.CL;
import org.jocl.CLException;

/** Checks each layer between Java and a device, from the top down, and says what to do about the ones that fail. */
final class DoctorCommand implements Command {
    private static final String KERNEL =
            "kernel void square(global int* out) { int i = get_global_id(0); out[i] = i * i; }";
    private static final int ITEMS = 256;

    private final Findings findings = new Findings();
    private final String system = System.getProperty("os.name", "");

    @Override
    public String usage() {
        return "doctor";
    }

    @Override
    public String description() {
        return "Says why OpenCL does not work here and what to do, and runs a kernel on each device.";
    }

    @Override
    public boolean run(List<String> arguments) {
        if (!arguments.isEmpty()) {
            throw UsageException.unexpected(arguments.get(0));
        }
        findings.fine("Java " + Runtime.version() + " on " + system + " " + System.getProperty("os.arch"));
        Machine machine = loadsOchre() ? findMachine() : Machine.EMPTY;
        List<Device> devices = devicesToUse(machine);
        long working = devices.stream()
                .filter(device -> runsKernel(device, machine.title(device)))
                .count();
        System.out.println();
        if (working == 0) {
            System.out.println("OpenCL does not work here.");
            return false;
        }
        System.out.println("OpenCL works on " + working + " of " + devices.size()
                + (devices.size() == 1 ? " device" : " devices")
                + (findings.problems() == 0 ? "." : ", but see the problems above."));
        return working == devices.size();
    }

    private boolean loadsOchre() {
        try {
            CL.setExceptionsEnabled(true); // needs the native library, but not OpenCL
        } catch (UnsatisfiedLinkError e) {
            findings.problem(
                    "Ochre's native library does not load: " + e.getMessage(),
                    "Name a folder that is writable and not mounted noexec with -Dochre.tmpdir=FOLDER, or the library"
                            + " itself with -Dochre.library=FILE.");
            return false;
        }
        findings.fine("Ochre's native library loads");
        return true;
    }

    private Machine findMachine() {
        Machine machine;
        try {
            machine = Machine.discover();
        } catch (UnsatisfiedLinkError e) {
            findings.problem(
                    "there is no OpenCL loader: " + e.getMessage(),
                    "Install the loader and a driver, or name the loader with -Dochre.opencl.library=FILE.");
            return Machine.EMPTY;
        } catch (CLException | UnsupportedOperationException e) {
            findings.problem(
                    "OpenCL cannot list its devices: " + e.getMessage(), "Install the loader and the driver again.");
            return Machine.EMPTY;
        }
        findings.fine("the OpenCL loader loads");
        if (system.equals("Linux")) {
            new IcdFiles(findings).check(!machine.platforms().isEmpty());
        }
        if (machine.platforms().isEmpty()) {
            findings.problem("no driver offers a platform", driverAdvice());
        }
        machine.platforms().forEach(this::checkPlatform);
        return machine;
    }

    private List<Device> devicesToUse(Machine machine) {
        try {
            machine.selected()
                    .ifPresent(device -> findings.fine(Machine.DEVICE_VARIABLE + " selects " + machine.title(device)));
            return machine.devicesToUse();
        } catch (DeviceNotFoundException e) {
            findings.problem(String.valueOf(e.getMessage()), "Change " + Machine.DEVICE_VARIABLE + ", or unset it.");
            return List.of();
        }
    }

    private String driverAdvice() {
        return switch (system.split(" ", 2)[0]) {
            case "Linux" -> """
                Install your GPU vendor's OpenCL driver or, to run on the CPU, PoCL (Debian and Ubuntu:
                pocl-opencl-icd; Fedora and Arch: pocl). A driver that loads may offer nothing if it cannot
                reach its hardware; a container needs the GPU passed in.\
                """;
            case "Windows" -> """
                Install your GPU vendor's own driver, which registers itself under
                HKEY_LOCAL_MACHINE\\SOFTWARE\\Khronos\\OpenCL\\Vendors or with its adapter.\
                """;
            default -> "Install your GPU vendor's OpenCL driver or, to run on the CPU, PoCL.";
        };
    }

    private void checkPlatform(Platform platform) {
        String name = "platform \"" + platform.name() + "\"";
        int devices = platform.devices().size();
        if (devices > 0) {
            findings.fine(name + " has " + devices + (devices == 1 ? " device" : " devices"));
        } else {
            findings.problem(name + " has no device", """
                Its hardware is absent, hidden by a variable such as CUDA_VISIBLE_DEVICES or POCL_DEVICES, or
                closed to this user: on Linux, GPUs often need membership of the groups render and video.\
                """);
        }
    }

    private boolean runsKernel(Device device, String title) {
        String advice = "The fault is in this device's driver or its set-up: update it, or use another device.";
        try {
            if (Arrays.equals(
                    squares(device), IntStream.range(0, ITEMS).map(i -> i * i).toArray())) {
                findings.fine(title + " runs a kernel");
                return true;
            }
            findings.problem(title + " runs a kernel, but the result is wrong", advice);
        } catch (CLException e) {
            findings.problem(title + " cannot run a kernel: " + e.getMessage(), advice);
        }
        return false;
    }

    private static int[] squares(Device device) {
        try (Context context = Context.create(device)) {
            DeviceBuffer<int[]> out = context.buffer(ElementType.INT, ITEMS);
            context.build(KERNEL).kernel("square").over(ITEMS).run(out);
            return out.read();
        }
    }
}
