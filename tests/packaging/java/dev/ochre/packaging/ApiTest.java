package dev.ochre.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class ApiTest {
    private static final Path JAR = Path.of(System.getProperty("ochre.test.jar"));
    private static final Path JOCL = Path.of(System.getProperty("ochre.test.jocl"));

    private static SortedSet<String> api;
    private static SortedSet<String> jocl;

    @BeforeAll
    static void listTheApi() throws Exception {
        api = ApiListing.of(JAR);
        jocl = ApiListing.of(JOCL);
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
        List<String> original = withoutNames(jocl);

        assertThat(original).hasSizeGreaterThan(800);
        assertThat(missing(original, withoutNames(api))).isEmpty();
    }

    /** Unlike reflection, javap also tells which fields are compile-time constants. */
    @Test
    void declaresEverythingAsJoclDoes() throws Exception {
        List<String> types =
                jocl.stream().map(line -> line.split(":", 2)[0]).distinct().toList();
        List<String> original = declarations(JOCL, types);

        assertThat(original).hasSizeGreaterThan(800);
        assertThat(missing(original, declarations(JAR, types))).isEmpty();
    }

    private static List<String> declarations(Path jar, List<String> types) {
        List<String> lines = new ArrayList<>();
        for (String type : types) {
            Commands.tool("javap", "-protected", "-constants", "-cp", jar.toString(), type)
                    .lines()
                    .filter(line -> !line.startsWith("Compiled from"))
                    .forEach(line -> lines.add(type + ": " + line.strip()));
        }
        return withoutImplementation(lines);
    }

    @Test
    void hasJoclsParameterNamesAndDeprecations() {
        List<String> original = functions(JOCL);

        assertThat(original).hasSizeGreaterThan(150).contains("clFlush(org.jocl.cl_command_queue) [command_queue]");
        assertThat(original).anyMatch(line -> line.endsWith(" deprecated"));
        assertThat(missing(original, functions(JAR))).isEmpty();
    }

    /**
     * The public methods of {@code CL}. Reflection would not do: JOCL's jar names parameters only in its debug
     * information, as the variables that live from a method's start, and deprecates without annotations.
     */
    private static List<String> functions(Path jar) {
        Pattern declaration = Pattern.compile("(?m)^  public .* (\\w+\\(.*\\));");
        Pattern variable = Pattern.compile("(?m)^ +0 +\\d+ +\\d+ +(\\w+) +\\S+$");
        List<String> lines = new ArrayList<>();
        String listing = Commands.tool("javap", "-public", "-v", "-cp", jar.toString(), "org.jocl.CL");
        for (String member : listing.split("\\R\\R", -1)) {
            Matcher method = declaration.matcher(member);
            if (method.find()) {
                List<String> names = variable.matcher(member)
                        .results()
                        .map(name -> name.group(1))
                        .toList();
                lines.add(method.group(1) + " " + names + (member.contains("Deprecated: true") ? " deprecated" : ""));
            }
        }
        return lines;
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
