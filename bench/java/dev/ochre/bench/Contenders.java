package dev.ochre.bench;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmh.runner.CompilerHints;

/**
 * Command lines for the contenders. They come from the folder that the property {@code bench.home} names: the C program
 * {@code floor}, and a folder of jars each for {@code harness}, {@code ochre}, {@code lwjgl} and {@code jocl}.
 */
final class Contenders {
    private static final Path HOME = Path.of(System.getProperty("bench.home"));
    private static final String OPENCL = System.getProperty(
            "ochre.opencl.library",
            System.getProperty("os.name").startsWith("Mac")
                    ? "/System/Library/Frameworks/OpenCL.framework/OpenCL"
                    : "libOpenCL.so.1");

    final Device device;
    private final Options options;

    Contenders(Options options) {
        this.options = options;
        try (Worker listing = new Worker(floor("devices"))) {
            device = Device.choose(listing.answers(Integer.MAX_VALUE), options.device);
        }
    }

    Contender c() {
        return floor(String.valueOf(device.platform()), String.valueOf(device.index()));
    }

    Contender ochre() {
        return ochre("Ochre");
    }

    Contender ochre(String name, String... properties) {
        return jmh(name, "ochre", "Facade", properties);
    }

    Contender objects(String... properties) {
        return jmh("Ochre's object API", "ochre", "Object", properties);
    }

    /** As {@link #ochre()} or {@link #objects}, with any jar of Ochre. */
    Contender ochreIn(Path jar, String classes) {
        List<String> command = jmh("", "ochre", classes).command().stream()
                .map(word -> word.replace(ownJar().toString(), jar.toString()))
                .toList();
        return new Contender(jar + ", " + classes, command);
    }

    static Path ownJar() {
        return jars("ochre").findFirst().orElseThrow();
    }

    Contender lwjgl() {
        return jmh("LWJGL", "lwjgl", "Lwjgl", "-Dorg.lwjgl.opencl.libname=" + OPENCL);
    }

    Contender jocl() {
        return jmh("JOCL", "jocl", "Facade");
    }

    /** Absent unless {@code python3} has CuPy and that finds a GPU, of which it uses the first. */
    static Contender cupy() {
        boolean isPresent;
        try {
            Process probe = new ProcessBuilder("python3", "-c", "import cupy; cupy.cuda.runtime.getDeviceCount()")
                    .redirectErrorStream(true)
                    .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                    .start();
            isPresent = probe.onExit().join().exitValue() == 0;
        } catch (IOException noPython) {
            isPresent = false;
        }
        return new Contender(
                "CuPy", isPresent ? List.of("python3", HOME.resolve("arrays.py").toString()) : List.of());
    }

    static Contender floor(String... arguments) {
        List<String> command = new ArrayList<>(List.of(HOME.resolve("floor").toString(), OPENCL));
        command.addAll(List.of(arguments));
        return new Contender("C", command);
    }

    /** A main class of the package {@code work}, with one of the libraries on its class path. */
    Contender java(String name, String library, List<String> jvmOptions, String mainClass, String... arguments) {
        if (!Files.isDirectory(HOME.resolve(library)) || options.without.contains(library)) {
            return new Contender(name, List.of());
        }
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.add("-Dbench.platform=" + device.platform());
        command.add("-Dbench.device=" + device.index());
        if (Runtime.version().feature() >= 22) {
            command.add("--enable-native-access=ALL-UNNAMED");
        }
        if (library.equals("ochre")) {
            if (System.getProperty("ochre.opencl.library") != null) {
                command.add("-Dochre.opencl.library=" + OPENCL);
            }
            command.addAll(options.ochreProperties);
        }
        command.addAll(jvmOptions);
        // The main class is in the first jar, so opening the library's jar counts towards its start-up.
        String classPath = Stream.of(Stream.of(HOME.resolve("bench.jar")), jars(library), jars("harness"))
                .flatMap(paths -> paths.map(Path::toString))
                .collect(Collectors.joining(File.pathSeparator));
        command.addAll(List.of("-cp", classPath, "dev.ochre.bench.work." + mainClass));
        command.addAll(List.of(arguments));
        return new Contender(name, command);
    }

    /** The demo or an example, with one option for its JVM. */
    Contender program(String name, String option, String mainClass, String... arguments) {
        List<String> command = new ArrayList<>(
                List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString()));
        command.addAll(options.ochreProperties);
        String classPath = Stream.concat(Stream.of(HOME.resolve("programs")), jars("ochre"))
                .map(Path::toString)
                .collect(Collectors.joining(File.pathSeparator));
        command.addAll(List.of(
                "--enable-native-access=ALL-UNNAMED", "-Djava.awt.headless=true", option, "-cp", classPath, mainClass));
        command.addAll(List.of(arguments));
        return new Contender(name, command);
    }

    private Contender jmh(String name, String library, String classes, String... properties) {
        // A young generation of fixed size, touched beforehand, keeps page faults out of the samples.
        List<String> jvmOptions = new ArrayList<>(
                List.of("-Xms128m", "-Xmn64m", "-Xmx3g", "-XX:+AlwaysPreTouch", "-Djmh.ignoreLock=true"));
        if (Runtime.version().feature() >= 23) {
            jvmOptions.add("--sun-misc-unsafe-memory-access=allow");
        }
        // No benchmark returns a value, so JMH need not start a JVM to find out which kind of blackhole works.
        jvmOptions.add("-Djmh.blackhole.autoDetect=false");
        CompilerHints.addCompilerHints(jvmOptions);
        jvmOptions.addAll(List.of(properties));
        return java(name, library, jvmOptions, "JmhWorker", classes);
    }

    private static Stream<Path> jars(String folder) {
        try (Stream<Path> jars = Files.list(HOME.resolve(folder))) {
            return jars.sorted().toList().stream();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
