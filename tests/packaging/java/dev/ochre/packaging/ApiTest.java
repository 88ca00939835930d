package dev.ochre.packaging;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ApiTest {
    private static final Path JAR = Path.of(System.getProperty("ochre.test.jar"));

    private static SortedSet<String> api;

    @BeforeAll
    static void listTheApi() throws Exception {
        api = ApiListing.of(JAR);
    }

    @Test
    void isTheCommittedListing() throws IOException {
        List<String> committed = Files.readAllLines(ApiListing.COMMITTED);

        assertThat(missing(committed, api))
                .as("Removed or changed, which breaks programs. If that is meant, run ./dev api --update")
                .isEmpty();
        assertThat(missing(api, committed))
                .as("Added. If that is meant, run ./dev api --update")
                .isEmpty();
    }

    @Test
    void mentionsNoInternalType() {
        assertThat(api).noneMatch(line -> line.matches(".*dev\\.ochre\\.(internal|cli)\\..*"));
    }

    @Test
    void theModuleExportsTheListedPackagesAndNoOthers() {
        ModuleDescriptor module =
                ModuleFinder.of(JAR).find("jocl").orElseThrow().descriptor();

        assertThat(module.exports())
                .map(ModuleDescriptor.Exports::source)
                .containsExactlyInAnyOrderElementsOf(ApiListing.PACKAGES);
    }

    @Test
    void hasEverythingInJoclsJar() throws Exception {
        List<String> original = withoutNames(ApiListing.of(Path.of(System.getProperty("ochre.test.jocl"))));

        assertThat(original).hasSizeGreaterThan(800);
        assertThat(missing(original, withoutNames(api))).isEmpty();
    }

    /** Unlike reflection, this also tells which fields are compile-time constants. */
    @Test
    void hasEverythingInJoclsListing() throws IOException {
        List<String> original = shared("jocl-2.0.6-api.txt");
        List<String> ours = new ArrayList<>();
        for (String type : new TreeSet<>(
                original.stream().map(line -> line.split(":", 2)[0]).toList())) {
            Commands.tool("javap", "-protected", "-constants", "-cp", JAR.toString(), type)
                    .lines()
                    .forEach(line -> ours.add(type + ": " + line.strip().replace(" {", "")));
        }

        assertThat(missing(withoutImplementation(original), withoutImplementation(ours)))
                .isEmpty();
    }

    @Test
    void hasJoclsParameterNamesAndDeprecations() throws Exception {
        List<String> original = shared("jocl-2.0.6-parameters.tsv");
        List<String> ours;
        try (URLClassLoader loader = new URLClassLoader(new URL[] {JAR.toUri().toURL()})) {
            ours = Stream.of(loader.loadClass("org.jocl.CL").getMethods())
                    .map(method -> String.join(
                            "\t",
                            method.getName(),
                            method.getReturnType().getSimpleName(),
                            Stream.of(method.getParameterTypes())
                                    .map(Class::getSimpleName)
                                    .collect(joining(",")),
                            Stream.of(method.getParameters())
                                    .map(parameter -> parameter.getName())
                                    .collect(joining(",")),
                            method.isAnnotationPresent(Deprecated.class) ? "yes" : "no"))
                    .toList();
        }

        assertThat(missing(original.subList(1, original.size()), ours)).isEmpty();
    }

    private static List<String> shared(String name) throws IOException {
        Path file = Path.of("../shared/data", name);
        assumeTrue(Files.exists(file), () -> "Skipped: there is no " + file);
        return Files.readAllLines(file);
    }

    private static Set<String> missing(Collection<String> expected, Collection<String> actual) {
        Set<String> missing = new TreeSet<>(expected);
        actual.forEach(missing::remove);
        return missing;
    }

    private static List<String> withoutNames(Collection<String> lines) {
        return lines.stream().map(line -> line.split(ApiListing.NAMES, 2)[0]).toList();
    }

    private static List<String> withoutImplementation(List<String> lines) {
        return lines.stream()
                .map(line -> line.replaceAll("\\b(native|synchronized) ", ""))
                .toList();
    }
}
