package demo;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Locale;
import java.util.concurrent.Callable;
import org.jocl.CL;
import org.jocl.CLException;

/** Finds the edges in a picture with OpenCL, checks them against plain Java, and shows how mistakes are reported. */
public final class Demo {
    private Demo() {}

    /** The arguments are the folder for the result and, optionally, an image. */
    public static void main(String[] arguments) throws Exception {
        String input = arguments.length > 1 ? arguments[1] : null;
        Picture picture = input == null ? Picture.draw() : read(input);
        String name = input == null ? "shapes" : Path.of(input).getFileName().toString();
        Path output = Path.of(arguments[0], name.replaceFirst("\\.[^.]*$", "") + "-edges.png");
        report("Image", name + ", " + picture.width + " x " + picture.height);

        try (DeviceFilters filters = timed("Set-up", DeviceFilters::new)) {
            report("Device", filters.deviceName());
            // Drivers put off part of the compilation until a kernel first runs.
            timed("OpenCL, first run", () -> filters.apply(picture));
            Picture result = timed("OpenCL, with transfers", () -> filters.apply(picture));
            Picture expected =
                    timed("Plain Java, one thread", () -> picture.blur().edges());
            int difference = Arrays.mismatch(result.pixels, expected.pixels);
            if (difference >= 0) {
                throw fail("the device and plain Java disagree at pixel " + difference);
            }
            report("Check", "all " + result.pixels.length + " pixels agree");
            Files.createDirectories(output.getParent());
            result.write(output);
            report("Wrote", output);
            showFailure(filters);
            showFinding();
        } catch (CLException | UnsatisfiedLinkError | IOException e) {
            throw fail(e.toString());
        }
    }

    private static Picture read(String file) {
        try {
            return Picture.read(Path.of(file));
        } catch (IOException | RuntimeException e) {
            // ImageIO's decoders report some kinds of damage with unchecked exceptions.
            throw fail("cannot read " + file + ": " + e.getMessage());
        } catch (OutOfMemoryError e) {
            throw fail("cannot read " + file + ": it does not fit in the Java heap");
        }
    }

    private static void showFailure(DeviceFilters filters) {
        System.out.println("\nA mistake: clCreateKernel(program, \"blurr\", errcode_ret)");
        CL.setExceptionsEnabled(false);
        int status = filters.makeMistake();
        report("Exceptions off", "errcode_ret is " + status + ", " + CL.stringFor_errorCode(status));
        CL.setExceptionsEnabled(true);
        try {
            filters.makeMistake();
        } catch (CLException e) {
            report("Exceptions on", e);
            return;
        }
        throw fail("the mistake threw no exception");
    }

    /** In a JVM of its own, so that the times above are those without the checks. */
    private static void showFinding() throws IOException, InterruptedException {
        System.out.println("\nA kernel's mistake, under -Dochre.check=true: 1024 work-items for 1001 elements");
        Process checked = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "-cp",
                        System.getProperty("java.class.path"),
                        OneTooMany.class.getName())
                .redirectErrorStream(true)
                .start();
        checked.getInputStream().transferTo(System.out);
        if (checked.waitFor() != 0) {
            throw fail("the stray write was not found");
        }
    }

    private static <T> T timed(String label, Callable<T> work) throws Exception {
        long start = System.nanoTime();
        T result = work.call();
        report(label, String.format(Locale.ROOT, "%.1f ms", (System.nanoTime() - start) / 1e6));
        return result;
    }

    private static void report(String label, Object value) {
        System.out.printf("%-24s%s%n", label, value);
    }

    private static AssertionError fail(String message) {
        System.err.println("demo: " + message);
        System.exit(1);
        return new AssertionError("unreachable");
    }
}
