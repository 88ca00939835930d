package dev.ochre.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuildCommandTest {
    private static final String BROKEN = "// déjà vu\nkernel void k(global int* a) {\n  a[0] = missing;\n}\n";

    @TempDir
    Path folder;

    private Fork.Result run(String... arguments) {
        return Fork.of(Main.class).directory(folder).run(arguments);
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(folder.resolve(name).getParent());
        Files.writeString(folder.resolve(name), text);
    }

    private void assertErrorAtLine3(String file) {
        Fork.Result result = run("build", file);

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stdout())
                .startsWith(file + ":3:10: error: use of undeclared identifier 'missing'")
                .contains(file + ": failed on device 0");
    }

    @Test
    void errorIsPlacedInTheUsersFile() throws IOException {
        write("my kernels/k.cl", BROKEN);

        assertErrorAtLine3("my kernels/k.cl");
    }

    @Test
    void byteOrderMarkAndCrlfChangeNothing() throws IOException {
        write("k.cl", "\uFEFF" + BROKEN.replace("\n", "\r\n"));

        assertErrorAtLine3("k.cl");
    }

    @Test
    void latin1CommentChangesNothing() throws IOException {
        Files.writeString(folder.resolve("k.cl"), BROKEN, StandardCharsets.ISO_8859_1);

        assertErrorAtLine3("k.cl");
    }

    @Test
    void utf16IsNamedAsTheCause() throws IOException {
        Files.writeString(folder.resolve("k.cl"), "\uFEFFkernel void k() {}", StandardCharsets.UTF_16LE);

        Fork.Result result = run("build", "k.cl");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stderr()).contains("k.cl has NUL bytes, so it is binary or UTF-16; save it as UTF-8");
    }

    @Test
    void includesBesideTheFileAndOptionsWithSpacesWork() throws IOException {
        write("src/size.h", "#if N != 3\n#error N is wrong\n#endif\n");
        write("src/k.cl", "#include \"size.h\"\nkernel void k(global int* a) { a[0] = N; }\n");

        assertThat(run("build", "src/k.cl", "--device", "0", "-DN=1 + 2")
                        .succeeded()
                        .stdout())
                .contains("src/k.cl: built on device 0");
        assertThat(run("build", "src/k.cl", "-D", "N=4").stdout()).contains("src/size.h:2:2: error: N is wrong");
    }

    @Test
    void foldersWithSpacesAreSearched() throws IOException {
        write("my files/beside.h", "#define A 1\n");
        write("more headers/far.h", "#define B 2\n");
        write("my files/k.cl", """
            #include "beside.h"
            #include <far.h>
            kernel void k(global int* a) { a[0] = A + B + C; }
            """);

        assertThat(run("build", "my files/k.cl", "-I", "more headers", "-DC")
                        .succeeded()
                        .stdout())
                .contains("my files/k.cl: built on device 0");
    }

    @Test
    void environmentSelectsTheDeviceUnlessAnIndexIsGiven() throws IOException {
        write("k.cl", "kernel void k() {}\n");
        Fork fork = Fork.of(Main.class).directory(folder).environment("OCHRE_DEVICE", "abacus");

        Fork.Result result = fork.run("build", "k.cl");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stderr()).contains("no device fits OCHRE_DEVICE=\"abacus\"");
        assertThat(fork.run("build", "k.cl", "--device", "0").succeeded().stdout())
                .contains("built on device 0");
    }

    @Test
    void warningIsPrintedOnceAndDoesNotFail() throws IOException {
        // The folder's name keeps a driver from answering out of its cache, without a log.
        write("k.cl", "#warning careful\nkernel void k" + Math.abs(folder.hashCode() / 2) + "() {}\n");

        assertThat(run("build", "k.cl").succeeded().stdout()).containsOnlyOnce("k.cl:1:2: warning: careful");
    }

    @Test
    void rejectedOptionIsNamed() throws IOException {
        write("k.cl", "kernel void k() {}\n");

        Fork.Result result = run("build", "k.cl", "-bogus");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stdout()).contains("k.cl: error: ", "-bogus");
    }

    @Test
    void missingFileGetsOneLine() {
        Fork.Result result = run("build", "gone.cl");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.output()).isEqualToIgnoringNewLines("ochre: cannot read gone.cl: there is no such file");
    }

    @Test
    void folderIsNamedOnce() throws IOException {
        write("kernels/k.cl", "");

        Fork.Result result = run("build", "kernels");

        assertThat(result.exitCode()).isEqualTo(1);
        assertThat(result.stderr())
                .startsWith("ochre: cannot read kernels: ")
                .containsOnlyOnce("cannot read")
                .doesNotContain("Exception");
    }

    @Test
    void missingHeaderIsNamed() throws IOException {
        write("k.cl", "#include \"absent.h\"\nkernel void k() {}\n");

        assertThat(run("build", "k.cl").stdout()).startsWith("k.cl:1:10: error: 'absent.h' file not found");
    }

    @Test
    void macroMayNameAnInclude() throws IOException {
        write("my files/parts/five.h", "\n#if BAD\n#error five\n#endif\n");
        write("my files/k.cl", """
            #define QUOTED(path) #path
            #define NAME(path) QUOTED(path)
            #include NAME(PLACE/five.h)
            #include WHOLE
            kernel void k() {}
            """);
        String whole = "-DWHOLE=\"parts/five.h\"";

        assertThat(run("build", "my files/k.cl", "-DPLACE=parts", whole)
                        .succeeded()
                        .stdout())
                .contains("built on device 0");
        assertThat(run("build", "my files/k.cl", "-DPLACE=parts", whole, "-DBAD")
                        .stdout())
                .startsWith("my files/parts/five.h:3:2: error: five");
    }

    @Test
    void undefiningUndoesAnEarlierDefine() throws IOException {
        write("k.cl", "#if defined(A) || defined(F) || AB != 2\n#error wrong\n#endif\nkernel void k() {}\n");

        assertThat(run("build", "k.cl", "-DA", "-DAB=2", "-DF(x)=x", "-UA", "-U", "F")
                        .succeeded()
                        .stdout())
                .contains("k.cl: built on device 0");
    }

    @Test
    void emptyFileIsNotASuccess() throws IOException {
        write("k.cl", "");

        assertThat(run("build", "k.cl"))
                .returns(1, Fork.Result::exitCode)
                .extracting(Fork.Result::stderr)
                .asString()
                .contains("k.cl is empty");
    }

    @Test
    void missingDeviceListsThoseThatExist() throws IOException {
        write("k.cl", "kernel void k() {}\n");

        Fork.Result result = run("build", "k.cl", "--device", "999");

        assertThat(result.exitCode()).isEqualTo(2);
        assertThat(result.stderr()).contains("there is no device 999, only device 0 (");
    }
}
