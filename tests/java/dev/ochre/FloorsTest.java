package dev.ochre;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;

/** The jar's packages form floors. Class files are read, so it does not matter how a source names what it uses. */
class FloorsTest {
    /** From the bottom up. A package uses only those on lower floors, so there is no cycle. */
    private static final List<Set<String>> FLOORS = List.of(
            Set.of(
                    "org/jocl/CLException",
                    "dev/ochre/internal/loading",
                    "dev/ochre/internal/trace",
                    "dev/ochre/internal/layout"),
            Set.of("dev/ochre/error"),
            Set.of("dev/ochre/internal"),
            Set.of("dev/ochre/internal/result", "dev/ochre/internal/foreign", "jcuda/jnpp"),
            Set.of("org/jocl"),
            Set.of("dev/ochre/internal/handle", "dev/ochre/internal/source", "dev/ochre/internal/cache"),
            Set.of("dev/ochre/internal/lease"),
            Set.of("dev/ochre/internal/staging", "dev/ochre/internal/pool"),
            Set.of("dev/ochre/internal/event"),
            Set.of("dev/ochre"),
            Set.of("dev/ochre/cli", "dev/ochre/array"));

    /** JOCL's API puts it in {@code org.jocl}, but the typed exceptions extend it, so it counts as a package of its own. */
    private static final String BASE_EXCEPTION = "org/jocl/CLException";

    private static final Set<String> ON_PUBLIC_API = Set.of("dev/ochre/cli", "dev/ochre/array");
    private static final Pattern CLASS_NAME = Pattern.compile("(dev/ochre|org/jocl|jcuda)/[\\w/$]+");

    private static final Pattern VENDOR =
            Pattern.compile("(?i)pocl|nvidia|oclgrind|rusticl|\\b(intel|amd)\\b|(?-i:(Intel|Amd)(?![a-z]))");
    /** Installation advice, the APIs and settings that bear a vendor's name, and the formats of compilers' logs. */
    private static final Set<String> MAY_NAME_VENDORS = Set.of(
            "cli/DoctorCommand.java",
            "internal/Native.java",
            "jocl/SharedMemory.java",
            "jnpp/package-info.java",
            "error/LogParser.java",
            "error/BuildLog.java");

    @Test
    void eachPackageUsesOnlyLowerFloors() throws IOException {
        Map<String, String> classes = classesOfJar();

        assertThat(classes.keySet().stream().map(FloorsTest::packageOf).distinct())
                .containsExactlyInAnyOrderElementsOf(
                        FLOORS.stream().flatMap(Set::stream).toList());
        assertThat(violations(classes)).isEmpty();
    }

    @Test
    void classOnTheWrongFloorIsFound() throws IOException {
        Map<String, String> classes = classesOfJar();
        classes.put("dev/ochre/internal/trace/Moved", classes.get("dev/ochre/Sampler"));
        classes.put("dev/ochre/internal/pool/Moved", classes.get("dev/ochre/internal/staging/Staging"));
        classes.put("dev/ochre/cli/Moved", classes.get("dev/ochre/Launch"));

        assertThat(violations(classes))
                .contains(
                        "dev/ochre/internal/trace/Moved uses org/jocl/CL",
                        "dev/ochre/internal/pool/Moved uses dev/ochre/internal/staging/HostBlocks",
                        "dev/ochre/cli/Moved uses dev/ochre/internal/Native");
    }

    @Test
    void noSourceNamesAVendor() throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.walk(Path.of("java", "main"))) {
            sources = files.filter(file -> file.toString().endsWith(".java")).toList();
        }
        List<String> naming = new ArrayList<>();
        for (Path source : sources) {
            if (VENDOR.matcher(Files.readString(source)).find()) {
                naming.add(source.getParent().getFileName() + "/" + source.getFileName());
            }
        }

        assertThat(naming).contains("cli/DoctorCommand.java").isSubsetOf(MAY_NAME_VENDORS);
    }

    /** Each class's name, and its file with a char for each byte. */
    private static Map<String, String> classesOfJar() throws IOException {
        Map<String, String> classes = new TreeMap<>();
        try (ZipFile jar = new ZipFile(System.getProperty("ochre.test.jar"))) {
            for (ZipEntry entry : Collections.list(jar.entries())) {
                if (entry.getName().endsWith(".class") && !entry.getName().endsWith("-info.class")) {
                    byte[] bytes = jar.getInputStream(entry).readAllBytes();
                    classes.put(entry.getName().replace(".class", ""), new String(bytes, ISO_8859_1));
                }
            }
        }
        return classes;
    }

    private static List<String> violations(Map<String, String> classes) {
        List<String> violations = new ArrayList<>();
        classes.forEach((user, file) -> CLASS_NAME
                .matcher(file)
                .results()
                .map(MatchResult::group)
                .distinct()
                .filter(used -> classes.containsKey(used) && !mayUse(packageOf(user), packageOf(used)))
                .forEach(used -> violations.add(user + " uses " + used)));
        return violations;
    }

    private static boolean mayUse(String user, String used) {
        if (ON_PUBLIC_API.contains(user) && used.startsWith("dev/ochre/internal")) {
            return false;
        }
        return user.equals(used) || floorOf(used) < floorOf(user);
    }

    private static int floorOf(String name) {
        for (int floor = 0; floor < FLOORS.size(); floor++) {
            if (FLOORS.get(floor).contains(name)) {
                return floor;
            }
        }
        throw new AssertionError(name + " is on no floor");
    }

    private static String packageOf(String className) {
        return className.equals(BASE_EXCEPTION) ? className : className.substring(0, className.lastIndexOf('/'));
    }
}
