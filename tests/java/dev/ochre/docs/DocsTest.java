package dev.ochre.docs;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.ochre.testing.Fork;
import java.io.File;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/** Every Java block in the manual, either statements or a class with a main method, compiles and runs on its own. */
class DocsTest {
    private static final Pattern BLOCK = Pattern.compile("(?ms)^ *```java *\\R(.*?)^ *```");
    private static final Pattern CLASS = Pattern.compile("(?m)^(?:public |final )*class (\\w+)");
    private static final Pattern LINK = Pattern.compile("]\\((?!\\w+:)([^)#\\s]+)[^)]*\\)");
    private static final String IMPLIED_IMPORTS = "import org.jocl.*; import static org.jocl.CL.*; import dev.ochre.*;"
            + " import dev.ochre.array.*; import dev.ochre.error.*; import java.util.*; import java.nio.*; import"
            + " java.nio.file.*; ";

    @TestFactory
    List<DynamicTest> codeRuns(@TempDir Path temporary) throws IOException {
        List<DynamicTest> tests = new ArrayList<>();
        for (Path page : pages()) {
            String text = Files.readString(page);
            for (Matcher block = BLOCK.matcher(text); block.find(); ) {
                String code = block.group(1);
                long line = text.substring(0, block.start(1)).lines().count();
                Path folder = Files.createTempDirectory(temporary, page.getFileName() + "-" + line + "-");
                tests.add(dynamicTest(page + ":" + line, () -> compileAndRun(code, folder)));
            }
        }
        assertThat(tests).isNotEmpty();
        return tests;
    }

    @Test
    void linksLeadToFiles() throws IOException {
        List<Path> targets = new ArrayList<>();
        for (Path page : pages()) {
            String prose = Files.readString(page).replaceAll("(?s)```.*?```|`[^`\n]*`", "");
            LINK.matcher(prose).results().forEach(link -> targets.add(page.resolveSibling(link.group(1))));
        }
        assertThat(targets).isNotEmpty().allSatisfy(target -> assertThat(target).exists());
    }

    private static List<Path> pages() throws IOException {
        try (Stream<Path> top = Files.list(Path.of("."));
                Stream<Path> docs = Files.list(Path.of("docs"))) {
            return Stream.concat(top, docs)
                    .filter(page -> page.toString().endsWith(".md"))
                    .sorted()
                    .toList();
        }
    }

    private static void compileAndRun(String code, Path folder) throws IOException {
        Matcher declared = CLASS.matcher(code);
        boolean wholeClass = code.contains("void main(") && declared.find();
        String name = wholeClass ? declared.group(1) : "Snippet";
        Path source = folder.resolve(name + ".java");
        Files.writeString(source, IMPLIED_IMPORTS + (wholeClass ? code : inMainMethod(code)));

        String jar = System.getProperty("ochre.test.jar");
        StringWriter messages = new StringWriter();
        PrintWriter writer = new PrintWriter(messages);
        int status = ToolProvider.findFirst("javac")
                .orElseThrow()
                .run(writer, writer, "--release", "17", "-encoding", "UTF-8", "-cp", jar, source.toString());
        assertThat(status).withFailMessage(messages::toString).isZero();

        Fork.of(name)
                .classPath(folder + File.pathSeparator + jar)
                .directory(folder)
                .run()
                .succeeded();
    }

    private static String inMainMethod(String code) {
        String imports = code.lines().filter(line -> line.startsWith("import ")).collect(joining(" "));
        String statements = code.replaceAll("(?m)^import .*", "");
        return imports + "class Snippet { public static void main(String[] args) throws Exception { " + statements
                + "\n}}";
    }
}
