package dev.ochre;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.ochre.error.BuildProgramFailureException;
import dev.ochre.internal.source.CompilerInput;
import dev.ochre.testing.Fork;
import java.io.ByteArrayInputStream;
import java.io.Closeable;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Includes mean what they mean to the compiler, wherever the files are. */
class IncludesTest extends WithContext {
    private static final String ANSWER = "kernel void answer(global int* out) { *out = VALUE; }\n";
    private static final String OWNER_FILE = Owner.class.getName().replace('.', '/') + ".class";

    /** Each use of the preprocessor sets one digit of the answer. */
    private static final Map<String, String> TRICKS = Map.of(
            "k/main.cl",
            """
                #ifndef SECOND_PASS
                #define SECOND_PASS
                #if __has_include("tune.h") && !__has_include("absent.h")
                #define TUNED 1
                #endif
                enum { TWICE = 0
                #include "guarded.h"
                #undef GUARD
                #include "guarded.h"
                };
                #if 0
                #include "once.h"
                #endif
                #include "once.h"
                #include <once.h>
                #include "main.cl"
                #define QUOTED(path) #path
                #define NAME(path) QUOTED(path)
                #include NAME(parts/five.h)
                #include NAME(../common/six.h)
                #define VALUE TUNED * 100000 + TWICE * 10000 + ONCE * 1000 + AGAIN * 100 + FIVE * 10 + SIX
                """ + ANSWER + "#else\n#define AGAIN 4\n#endif\n",
            "k/tune.h",
            "",
            "k/guarded.h",
            "#ifndef GUARD\n#define GUARD\n+ 1\n#endif\n",
            "k/once.h",
            "#pragma once\nenum { ONCE = 3 };\n",
            "k/parts/five.h",
            "#define FIVE 5\n",
            "common/six.h",
            "#define SIX 6\n");

    enum Place {
        FOLDER,
        ODD_FOLDER,
        ZIP_FILE_SYSTEM,
        CLASS_FOLDER,
        JAR,
        /** As in an executable jar's {@code BOOT-INF/classes}. */
        FOLDER_IN_JAR,
        /** A loader that serves streams and has no URLs, as some do for a jar in a jar. */
        STREAMS
    }

    /** Loaded anew for each place. */
    static final class Owner {}

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource
    void preprocessorWorksInFull(Place place) throws Exception {
        assertThat(answerOf(context.build(sourceIn(place, TRICKS)))).isEqualTo(123456);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "STREAMS")
    void nameMayBePastedTogether(Place place) throws Exception {
        Source source = sourceIn(place, Map.of("k/main.cl", """
            #define QUOTED(path) #path
            #define NAME(number) QUOTED(deep/size_##number.txt)
            #include NAME(x8)
            """ + ANSWER, "k/deep/size_x8.txt", "#define VALUE 8"));

        assertThat(answerOf(context.build(source))).isEqualTo(8);
    }

    @ParameterizedTest
    @EnumSource
    void namesMayHaveBackslashes(Place place) throws Exception {
        Source source = sourceIn(
                place,
                Map.of(
                        "k/main.cl", "#include \"parts\\a.h\"\r\n#include \"parts/a.h\"\r\n" + ANSWER,
                        "k/parts/a.h", "#pragma once\n#include \"..\\..\\common\\b.h\"\nenum { VALUE = B + C };\n",
                        "common/b.h", "#include \"c.h\"\n#define B 10\n",
                        "common/c.h", "#define C 2\n"));

        assertThat(answerOf(context.build(source))).isEqualTo(12);
    }

    @ParameterizedTest
    @EnumSource
    void diagnosticsNameTheUsersFiles(Place place) throws Exception {
        Source source = sourceIn(
                place,
                Map.of("k/main.cl", "\n#include \"bad one.h\"\n\n#error second\n", "k/bad one.h", "\n#error first"));
        String start = place == Place.FOLDER || place == Place.ODD_FOLDER
                ? rootOf(place).toRealPath().toString()
                : "";

        BuildProgramFailureException failure =
                catchThrowableOfType(BuildProgramFailureException.class, () -> context.build(source.define("A", 1)));

        assertThat(failure.getDiagnostics())
                .map(found -> found.file() + ":" + found.line())
                .containsExactly(start + "/k/bad one.h:2", start + "/k/main.cl:4");
        assertThat(failure).hasMessageContaining(start + "/k/bad one.h:2").hasMessageNotContaining("ochre-sources");
    }

    @ParameterizedTest
    @ValueSource(strings = {"say \"hi\".cl", "what??-.cl", "größe 1.cl"})
    void fileMayHaveAnyName(String name) throws IOException {
        Files.writeString(folder.resolve("value.h"), "#define VALUE 5");

        assertThat(answerOf(context.build(Files.writeString(folder.resolve(name), "#include \"value.h\"\n" + ANSWER))))
                .isEqualTo(5);
    }

    @Test
    void mainFileIsAtTheTopLevel() throws Exception {
        Source source = sourceIn(
                Place.FOLDER,
                Map.of("k/main.cl", """
                    #if __INCLUDE_LEVEL__ == 0
                    #include "main.cl"
                    """ + ANSWER + "#else\nenum { VALUE = __INCLUDE_LEVEL__ };\n#endif\n"));

        assertThat(answerOf(context.build(source))).isEqualTo(1);
    }

    @Test
    void layersOfGuardedHeadersAreReadOnce() throws Exception {
        Map<String, String> files =
                new HashMap<>(Map.of("k/main.cl", "#include \"17.h\"\n#define VALUE 18\n" + ANSWER));
        StringBuilder lower = new StringBuilder("//" + "-".repeat(1000) + "\n");
        for (int i = 0; i < 18; i++) {
            files.put("k/" + i + ".h", "#if !defined(H%d)\n#define H%d\n%s#endif\n".formatted(i, i, lower));
            lower.append("#include \"%d.h\"\n".formatted(i));
        }

        assertThat(answerOf(context.build(sourceIn(Place.JAR, files)))).isEqualTo(18);
    }

    @Test
    void folderMayBeGivenAsAnOption() throws IOException {
        Files.writeString(folder.resolve("value.h"), "#define VALUE 5");

        assertThat(answerOf(
                        context.build(Source.of("#include <value.h>\n" + ANSWER).options("-I", folder.toString()))))
                .isEqualTo(5);
    }

    @Test
    void temporaryFoldersArePrivateAndGo() throws Exception {
        Source source = sourceIn(Place.ODD_FOLDER, TRICKS);
        List<Path> scratch;

        try (CompilerInput first = source.translationUnit().open();
                CompilerInput second = source.translationUnit().open()) {
            scratch = Stream.of(first, second)
                    .map(input ->
                            Path.of(input.options().substring("-I ".length())).getParent())
                    .toList();
            assertThat(scratch)
                    .doesNotHaveDuplicates()
                    .allSatisfy(path -> assertThat(Files.getPosixFilePermissions(path))
                            .isEqualTo(PosixFilePermissions.fromString("rwx------")));
        }

        assertThat(scratch).allSatisfy(path -> assertThat(path).doesNotExist());
        assertThat(rootOf(Place.ODD_FOLDER).resolve("k/main.cl")).exists();
    }

    @Test
    void nothingIsLeftByASuccessAFailureOrAnExit() {
        Fork.of(BuildAndExit.class).property("java.io.tmpdir", folder).run().succeeded();

        assertThat(folder).isEmptyDirectory();
    }

    static final class BuildAndExit {
        public static void main(String[] args) {
            Source source = Source.resource(IncludesTest.class, "kernels/answer.cl");
            try (Context context = Context.create()) {
                context.build(source.include(IncludesTest.class, "kernels/lib"));
                assertThatThrownBy(() -> context.build(source)).isInstanceOf(BuildProgramFailureException.class);
            }
            Path temporary = Path.of(System.getProperty("java.io.tmpdir"));
            assertThat(temporary).isEmptyDirectory();
            source.translationUnit().open();
            assertThat(temporary).isNotEmptyDirectory();
        }
    }

    @Test
    void closedPackageIsNamed() throws IOException {
        Path classes =
                Javac.compile(folder, Map.of("module-info.java", "module app { requires jocl; }", "Main.java", """
                    package app;
                    public class Main {
                        public static void main(String[] args) {
                            dev.ochre.Context.create().build(dev.ochre.Source.resource(Main.class, "k.cl"));
                        }
                    }\
                    """));
        Files.writeString(classes.resolve("app/k.cl"), SET);

        Fork.Result result = Fork.of("--module=app/app.Main")
                .option("--module-path=" + classes + File.pathSeparator + Javac.JAR)
                .run();

        assertThat(result.stderr()).contains("add \"opens app to jocl;\" to its module-info.java");
    }

    private Path rootOf(Place place) {
        return folder.resolve(place == Place.FOLDER ? "plain" : "my \"café\" -D, #1");
    }

    /** Puts the files in the place, and gives the source for {@code k/main.cl}. */
    private Source sourceIn(Place place, Map<String, String> texts) throws Exception {
        Map<String, byte[]> files = new HashMap<>();
        texts.forEach((name, text) -> files.put(name, text.getBytes(UTF_8)));
        try (InputStream owner = IncludesTest.class.getResourceAsStream("/" + OWNER_FILE)) {
            files.put(OWNER_FILE, owner.readAllBytes());
        }
        ClassLoader loader;
        switch (place) {
            case FOLDER, ODD_FOLDER -> {
                return Source.file(write(rootOf(place), files).resolve("k/main.cl"));
            }
            case ZIP_FILE_SYSTEM -> {
                FileSystem zip = closedAfterwards(FileSystems.newFileSystem(jar("", files)));
                return Source.file(zip.getPath("k/main.cl"));
            }
            case CLASS_FOLDER ->
                loader = loaderOf(write(rootOf(place), files).toUri().toURL());
            case JAR -> loader = loaderOf(jar("", files).toUri().toURL());
            case FOLDER_IN_JAR ->
                loader = loaderOf(
                        URI.create("jar:" + jar("BOOT-INF/classes/", files).toUri() + "!/BOOT-INF/classes/")
                                .toURL());
            default -> loader = new StreamLoader(files);
        }
        return Source.resource(loader.loadClass(Owner.class.getName()), "/k/main.cl");
    }

    private ClassLoader loaderOf(URL url) {
        return closedAfterwards(new URLClassLoader(new URL[] {url}, null));
    }

    private <T extends Closeable> T closedAfterwards(T resource) {
        device.afterwards(() -> assertThatCode(resource::close).doesNotThrowAnyException());
        return resource;
    }

    private static Path write(Path root, Map<String, byte[]> files) throws IOException {
        for (Map.Entry<String, byte[]> file : files.entrySet()) {
            Files.createDirectories(root.resolve(file.getKey()).getParent());
            Files.write(root.resolve(file.getKey()), file.getValue());
        }
        return root;
    }

    /** It has no entries for folders. */
    private Path jar(String prefix, Map<String, byte[]> files) throws IOException {
        Path jar = folder.resolve("my app.jar");
        try (ZipOutputStream out = new ZipOutputStream(Files.newOutputStream(jar))) {
            for (Map.Entry<String, byte[]> file : files.entrySet()) {
                out.putNextEntry(new ZipEntry(prefix + file.getKey()));
                out.write(file.getValue());
            }
        }
        return jar;
    }

    private static final class StreamLoader extends ClassLoader {
        private final Map<String, byte[]> files;

        StreamLoader(Map<String, byte[]> files) {
            super(null);
            this.files = files;
        }

        @Override
        protected Class<?> findClass(String name) {
            return defineClass(name, files.get(OWNER_FILE), 0, files.get(OWNER_FILE).length);
        }

        @Override
        public InputStream getResourceAsStream(String name) {
            return files.containsKey(name) ? new ByteArrayInputStream(files.get(name)) : null;
        }
    }
}
