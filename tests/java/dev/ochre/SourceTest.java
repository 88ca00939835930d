package dev.ochre;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ochre.error.BuildProgramFailureException;
import dev.ochre.error.Diagnostic;
import dev.ochre.error.ProgramFailureException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jocl.CLException;
import org.jocl.modern.SpirV;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class SourceTest extends WithContext {
    private static final String ANSWER = "kernel void answer(global int* out) { *out = VALUE; }\n";

    @TempDir
    Path folder;

    static Stream<Function<String, byte[]>> waysToSave() {
        return Stream.of(
                text -> text.getBytes(UTF_8),
                text -> ("\uFEFF" + text.replace("\n", "\r\n")).getBytes(UTF_8),
                text -> text.replace("\n", "\r").getBytes(ISO_8859_1),
                text -> text.strip().getBytes(Charset.forName("windows-1252")));
    }

    @ParameterizedTest
    @MethodSource("waysToSave")
    void howFilesAreSavedChangesNeitherResultsNorPositions(Function<String, byte[]> save) throws IOException {
        Files.write(folder.resolve("value.h"), save.apply("#define VALUE \\\n 42 // Å café\n"));
        Path file = Files.write(
                folder.resolve("main.cl"),
                save.apply("#include \"value.h\" /* señor\n Å */\n" + ANSWER + "#ifdef BREAK\nnonsense x;\n#endif\n"));

        assertThat(answerOf(context.build(file))).isEqualTo(42);
        assertThat(firstError(Source.file(file).define("BREAK", 1))).isEqualTo("main.cl:5");
    }

    @Test
    void utf16IsNamedAsTheCause() throws IOException {
        Path file = Files.writeString(folder.resolve("wide.cl"), ANSWER, UTF_16);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> context.build(file))
                .withMessageContaining("UTF-16");
    }

    @Test
    void definesKeepTheirTypesAndSpaces() {
        Source source = Source.of(ANSWER)
                .define(
                        "VALUE",
                        "sizeof(F) + 10 * sizeof(L) + 100 * ON + TWICE(1000 - N) + sizeof(\"a -b\") * isinf(FAR)")
                .define("F", 1.5f)
                .define("L", 1L)
                .define("ON", true)
                .define("N", -1)
                .define("FAR", Float.POSITIVE_INFINITY)
                .define("TWICE(x)", "(2 * (x))")
                .options("-cl-mad-enable");

        assertThat(answerOf(context.build(source))).isEqualTo(4 + 80 + 100 + 2002 + 5);
    }

    @Test
    void badSettingsAreRefused() {
        Source source = Source.of(SET);

        assertThatIllegalArgumentException().isThrownBy(() -> source.define("A B", 1));
        assertThatIllegalArgumentException().isThrownBy(() -> source.define("A", "1\n#define B"));
        assertThatIllegalArgumentException().isThrownBy(() -> Source.spirv(new byte[8]));
        assertThatThrownBy(() -> context.build(source.options("-cl-no-such-option")))
                .isInstanceOf(CLException.class);
        assertThatThrownBy(() -> context.build(folder.resolve("absent.cl")))
                .isInstanceOf(UncheckedIOException.class)
                .hasMessage("there is no file " + folder.resolve("absent.cl"));
        assertThatThrownBy(() -> context.build(Source.resource(SourceTest.class, "absent.cl")))
                .hasMessageStartingWith("there is no resource /dev/ochre/absent.cl");
    }

    @Test
    void includesComeFromBesideTheFileThenFromFolders() throws IOException {
        write("my headers/a.h", "#define A 1000\n");
        write("my headers/sub/b.h", "#include \"../c.h\"\n");
        write("my headers/c.h", "#define C 20\n");
        write("src/a.h", "#define A 1\n");
        Path main = write("src/main.cl", "#include \"a.h\"\n  #  include <sub/b.h>\n#define VALUE A + C\n" + ANSWER);

        assertThat(answerOf(context.build(Source.file(main).include(folder.resolve("my headers")))))
                .isEqualTo(21);
    }

    @Test
    void textCanIncludeAnAbsolutePath() throws IOException {
        assertThat(answerOf(context.build("#include \"" + write("value.h", "#define VALUE 5") + "\"\n" + ANSWER)))
                .isEqualTo(5);
    }

    @Test
    void includesThatAreNotReachedNeedNotExist() {
        String source = """
            // #include "a.h"
            /*
            #include "b.h"
            */
            #ifndef __OPENCL_VERSION__
            #include <stdint.h>
            #endif
            #define VALUE __LINE__
            """;

        assertThat(answerOf(context.build(source + ANSWER))).isEqualTo(9);
    }

    @Test
    void errorsNameTheFileAndLineThatWereWritten() throws IOException {
        write("good.h", "\n\n\n\n\n\n");
        write("bad.h", "#include \"good.h\"\nnonsense x;\n");

        assertThat(firstError(Source.file(write("a.cl", "\n\n#include \"bad.h\"\n"))))
                .isEqualTo("bad.h:2");
        assertThat(firstError(Source.file(write("b.cl", "#if 0\n#include \"good.h\"\n#else\nnonsense x;\n#endif\n"))))
                .isEqualTo("b.cl:4");
        assertThat(firstError(Source.of("\nnonsense x;").define("A", 1))).isEqualTo(Diagnostic.SOURCE + ":2");
        assertThatThrownBy(() -> context.build(write("c.cl", "\n#include \"absent.h\"\n")))
                .hasMessageContaining("c.cl:2")
                .hasMessageContaining("'absent.h' file not found");
        assertThat(firstError(Source.file(write("d.cl", "#include \"good.h\"\nkernel void k() {\n"))))
                .isEqualTo("d.cl:2");
        assertThat(firstError(Source.of("\n").define("A", 1).define("F(x, x)", 1)))
                .isEqualTo("<defines>:2");
        assertThat(firstError(Source.of("#include <good.h>\nnonsense x;")
                        .include(folder)
                        .define("A", 1)))
                .isEqualTo(Diagnostic.SOURCE + ":2");
    }

    @Test
    void guardedHeadersMayIncludeEachOtherInAnyTangle() throws IOException {
        String all = IntStream.range(0, 40)
                .mapToObj("#include \"%d.h\"\n"::formatted)
                .collect(Collectors.joining());
        for (int i = 0; i < 40; i++) {
            String body = all + "int f" + i + "(void) { return " + i + "; }\n";
            write(
                    i + ".h",
                    i % 2 == 0 ? "#pragma once\n" + body : "#ifndef H%d\n#define H%d\n%s#endif".formatted(i, i, body));
        }
        Path main = write("main.cl", "#if 0\n" + all + "#endif\n#if 1\n" + all + "#endif\n" + all + ANSWER);

        assertThat(answerOf(context.build(Source.file(main).define("VALUE", "f3() + f38()"))))
                .isEqualTo(41);
    }

    @Test
    void unguardedHeaderCountsEachTime() throws IOException {
        write("one.h", "+ 1");
        Source source =
                Source.of("kernel void answer(global int* out) { *out = 0\n#include <one.h>\n#include <one.h>\n; }");

        assertThat(answerOf(context.build(source.include(folder)))).isEqualTo(2);
    }

    @Test
    void resourcesIncludeOtherResources() {
        Source source = Source.resource(SourceTest.class, "kernels/answer.cl").include(SourceTest.class, "kernels/lib");
        Program program = context.build(source);

        assertThat(program.kernelNames()).containsExactly("answer");
        assertThat(answerOf(program)).isEqualTo(42);
    }

    @Test
    void warningsAreInTheBuildLog() {
        // The number keeps a driver from answering out of its cache, without a log.
        String code = "\n#warning mind the gap\nkernel void k" + Math.abs(System.nanoTime() / 2) + "(int a) {}";
        Program program = context.build(Source.of(code).define("A", 1));

        assertThat(program.buildLog()).contains("<source>:2:2", "mind the gap");
        assertThat(program.buildLog(context.device())).isEqualTo(program.buildLog());
    }

    @Test
    void programPrintsItsKernels() {
        Program program = context.build(SET);

        assertThat(program).hasToString("program with the kernels [set]");
        program.close();
        assertThat(program).hasToString("closed program");
    }

    @Test
    void spirvBuildsFromBytesOrAFile() throws IOException {
        device.assume(context.device().supportsSpirv(), "SPIR-V");
        byte[] module = SpirV.scale();
        DeviceBuffer<int[]> data = context.buffer(new int[] {1, 2});

        context.build(Source.spirv(module)).kernel("scale").over(2).run(data);
        context.build(Files.write(folder.resolve("scale.spv"), module))
                .kernel("scale")
                .over(2)
                .run(data);

        assertThat(data.read()).containsExactly(9, 18);
    }

    private Path write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        return Files.writeString(folder.resolve(name), text);
    }

    private String firstError(Source source) {
        Diagnostic error =
                catchThrowableOfType(BuildProgramFailureException.class, () -> context.build(source))
                        .getDiagnostics()
                        .stream()
                        .filter(diagnostic -> diagnostic.severity() == Diagnostic.Severity.ERROR)
                        .findFirst()
                        .orElseThrow();
        return error.file().replaceAll(".*[/\\\\]", "") + ":" + error.line();
    }

    @Test
    void diagnosticsAreLocatedOnEveryDriver(@TempDir Path files) throws IOException {
        Files.writeString(files.resolve("bad one.h"), "\n#error first\n");
        Files.writeString(files.resolve("main.cl"), "\n#include \"bad one.h\"\n\n#error second\n");
        Source source = Source.file(files.resolve("main.cl")).define("UNUSED", 1);

        ProgramFailureException failure =
                catchThrowableOfType(ProgramFailureException.class, () -> context.build(source));

        assertThat(failure.getDiagnostics())
                .isEqualTo(source.locate(failure.getDiagnostics()))
                .map(found -> Path.of(found.file()).getFileName() + ":" + found.line())
                .contains("bad one.h:2", "main.cl:4");
    }
}
