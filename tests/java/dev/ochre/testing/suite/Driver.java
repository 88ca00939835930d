package dev.ochre.testing.suite;

import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.time.Duration;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The driver that tests get on this machine.
 *
 * @param platform as {@link TestDevice#driver()} gives it
 */
record Driver(String platform, String device, boolean isCpu) {
    private static final Pattern POCL = Pattern.compile("PoCL (\\d+)");

    /** Also comes first and last, since a driver may print too. */
    private static final String SEPARATOR = "\0";

    /** Asks in another JVM, so that this one never holds a driver. */
    static Driver ask() {
        Fork probe = Fork.of(Driver.class).timeout(Duration.ofMinutes(2));
        String library = System.getProperty("ochre.opencl.library");
        if (library != null) {
            probe.property("ochre.opencl.library", library);
        }
        Fork.Result answer = probe.run();
        if (answer.exitCode() != 0) {
            throw new CannotRun("there is no OpenCL device that works:\n" + answer.output());
        }
        String[] fields = answer.stdout().split(SEPARATOR, -1);
        return new Driver(fields[1], fields[2], Boolean.parseBoolean(fields[3]));
    }

    public static void main(String[] arguments) {
        try (TestDevice device = TestDevice.open()) {
            boolean isCpu = (device.number(CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU) != 0;
            System.out.print(String.join(SEPARATOR, "", device.driver(), device.text(CL_DEVICE_NAME), "" + isCpu, ""));
        }
    }

    /** What its list of expected skips is called. */
    String name() {
        Matcher pocl = POCL.matcher(platform);
        if (device.startsWith("Stand-in")) {
            return "standin";
        } else if (pocl.find()) {
            return "pocl" + pocl.group(1);
        } else if (platform.startsWith("Intel(R) OpenCL Graphics") || platform.startsWith("Intel(R) OpenCL HD")) {
            return "intel-gpu";
        }
        return platform.strip().split("\\W", 2)[0].toLowerCase(Locale.ROOT);
    }

    /** The text without what differs between two machines with this driver, or between two runs. */
    String generalise(String text) {
        return text.replace(platform, "the driver")
                .replace(device, "the device")
                .replaceFirst("^Assumption failed: ", "")
                .replaceAll("\\$\\$Lambda[$/\\w]*|@\\p{XDigit}{4,}|0x\\p{XDigit}{8,}", "")
                .replaceAll("\\s+", " ")
                .strip();
    }
}
