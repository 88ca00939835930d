package dev.ochre;

import static dev.ochre.ElementType.INT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ochre.error.BuildProgramFailureException;
import dev.ochre.testing.Fork;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jocl.CL;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProgramCacheTest extends WithContext {
    private static final String CODE = "kernel void answer(global int* out) { *out = VALUE; }";
    private static final Source ANSWER = Source.of(CODE);

    @TempDir
    Path temporary;

    private Path folder;
    private ProgramCache cache;

    @BeforeEach
    void openCache() {
        folder = temporary.resolve("program cache");
        cache = ProgramCache.at(folder, 1 << 30);
    }

    @Test
    void secondBuildIsLoadedAndChecksArgumentsAllTheSame() {
        assertThat(context.build(Source.of(SET), cache).isFromCache()).isFalse();
        Program loaded = context.build(Source.of(SET), cache);
        Launch set = loaded.kernel("set").over(2);
        DeviceBuffer<int[]> out = context.buffer(INT, 2);

        set.run(out, 6L);

        assertThat(loaded.isFromCache()).isTrue();
        assertThat(out.read()).containsExactly(6, 6);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> set.run(out, 1f))
                .withMessage("set: argument 1 (int value) was given a Float");
    }

    @Test
    void sourceIncludesDefinesAndOptionsAreAllInTheKey() throws IOException {
        Path header = Files.writeString(temporary.resolve("value.h"), "#define VALUE 1");
        Source included = Source.of("#include <value.h>\nkernel void answer(global int* out) { *out = VALUE; }")
                .include(temporary);

        assertThat(answerOf(context.build(included, cache))).isEqualTo(1);
        Files.writeString(header, "#define VALUE 2");
        assertThat(answerOf(context.build(included, cache))).isEqualTo(2);
        assertThat(answerOf(context.build(ANSWER.define("VALUE", 3), cache))).isEqualTo(3);
        assertThat(answerOf(context.build(ANSWER.define("VALUE", 4), cache))).isEqualTo(4);
        assertThat(answerOf(context.build(ANSWER.options("-DVALUE=5"), cache))).isEqualTo(5);
        assertThat(answerOf(context.build(ANSWER.options("-DVALUE=6"), cache))).isEqualTo(6);
        assertThat(entries()).hasSize(6);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "#include \"sub/outer.h\"",
                "#inc\\\nlude <sub/outer.h>",
                "/* */ # /* */ include \"sub/outer.h\"",
                "%:include /* */ \"sub/outer.h\"",
                "#define NAME(x) #x\n#include NAME(sub/outer.h)"
            })
    void changeToAnyHeaderIsNoticed(String include) throws IOException {
        Path sources =
                Files.createDirectories(temporary.resolve("my files/sub")).getParent();
        Files.writeString(sources.resolve("sub/outer.h"), "#include \"../../value.h\"");
        Source source = Source.file(Files.writeString(sources.resolve("main.cl"), include + "\n" + CODE));

        for (int value = 1; value <= 2; value++) {
            Files.writeString(temporary.resolve("value.h"), "#define VALUE " + value);
            assertThat(answerOf(context.build(source, cache))).isEqualTo(value);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"#if __has_include(\"tune.h\")", "#define HAS(x) __has_include(<x>)\n#if HAS(tune.h)"})
    void headerThatAppearsIsNoticed(String test) throws IOException {
        Source source = Source.file(Files.writeString(
                temporary.resolve("main.cl"), test + "\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n" + CODE));

        assertThat(answerOf(context.build(source, cache))).isEqualTo(1);
        Files.createFile(temporary.resolve("tune.h"));
        assertThat(answerOf(context.build(source, cache))).isEqualTo(2);
    }

    @Test
    void headerThatHidesAnotherIsNoticed() throws IOException {
        Path first = Files.createDirectory(temporary.resolve("first"));
        Files.writeString(temporary.resolve("value.h"), "#define VALUE 1");
        Source source = Source.of("#include <value.h>\n" + CODE).include(first).include(temporary);
        context.build(source, cache);

        assertThat(context.build(source, cache).isFromCache()).isTrue();
        Files.writeString(first.resolve("value.h"), "#define VALUE 2");
        assertThat(answerOf(context.build(source, cache))).isEqualTo(2);
    }

    @Test
    void headerInTheSystemsFoldersIsNoticed() throws IOException {
        // From /usr/include, which some drivers search, the name leads to a file that the test may write.
        Path header = temporary.toRealPath().resolve("value.h");
        Source source = Source.of("#if __has_include(<../..%s>)\n#define VALUE 2\n#else\n#define VALUE 1\n#endif\n%s"
                .formatted(header, CODE));
        context.build(source, cache);
        Files.writeString(header, "");

        assertThat(answerOf(context.build(source, cache)))
                .isEqualTo(answerOf(context.build(source.define("ANOTHER_TEXT", 1))));
    }

    @Test
    void headerThatTheHostSharesIsCached() {
        Source source = Source.of("#ifndef __OPENCL_VERSION__\n#include <stdint.h>\n#include <math.h>\n#endif\n" + SET);
        context.build(source, cache);

        assertThat(context.build(source, cache).isFromCache()).isTrue();
    }

    @Test
    void optionsInTheEnvironmentAreNotIgnored() {
        Supplier<Fork> fork = () -> Fork.of(BuildCached.class).environment("XDG_CACHE_HOME", temporary);
        fork.get().run().succeeded();

        assertThat(fork.get()
                        .environment("POCL_EXTRA_BUILD_FLAGS", "-DMORE")
                        .run()
                        .succeeded()
                        .stdout())
                .startsWith("7 false");
    }

    @Test
    void sourceWithUnknownInputIsCompiledEveryTime() throws IOException {
        Files.writeString(temporary.resolve("value.h"), "#define VALUE 1");

        context.build(Source.of("#include <value.h>\n" + CODE).options("-I " + temporary), cache);
        context.build(ANSWER.define("VALUE", "__TIME__[7]"), cache);

        assertThat(entries()).isEmpty();
    }

    @Test
    void failuresAndWarningsAreThoseOfAPlainBuild() {
        // The number keeps a driver from answering out of its cache, without a log.
        String warns = "\n#warning mind the gap\nkernel void k" + Math.abs(System.nanoTime() / 2);
        Function<Program, List<String>> warningOf = program -> program.buildLog()
                .lines()
                .filter(line -> line.contains("<source>:2:2"))
                .toList();

        assertThat(warningOf.apply(context.build(Source.of(warns + "a(int a) {}"), cache)))
                .isEqualTo(warningOf.apply(context.build(Source.of(warns + "b(int a) {}"))));
        assertThatThrownBy(() -> context.build(ANSWER, cache))
                .isInstanceOf(BuildProgramFailureException.class)
                .hasMessageContaining("<source>:1:");
    }

    @Test
    void optionsKeepTheirEffect() {
        Source tiny = Source.of("kernel void answer(global int* out) { *out = as_int(as_float(*out + 8) * 0.5f); }");

        for (Source source :
                List.of(tiny, tiny.options("-cl-denorms-are-zero"), tiny.options("-cl-fast-relaxed-math"))) {
            int plain = answerOf(context.build(source));
            assertThat(answerOf(context.build(source, cache))).isEqualTo(plain);
            assertThat(context.build(source, cache))
                    .returns(true, Program::isFromCache)
                    .returns(plain, this::answerOf);
        }
    }

    @Test
    void entryOfTheFirstLayoutIsUsed() throws Exception {
        writeFirstLayout(SET, "int");
        Program loaded = context.build(Source.of(SET), cache);
        DeviceBuffer<int[]> out = context.buffer(INT, 1);

        loaded.kernel("set").over(1).run(out, 6);

        assertThat(loaded.isFromCache()).isTrue();
        assertThat(loaded.kernel("set")).hasToString("set(global int* out, int value)");
        assertThat(out.read()).containsExactly(6);
    }

    @Test
    void entryOfTheFirstLayoutWithATypedefIsCompiledAgain() throws Exception {
        String code = "typedef int number;" + SET.replace("int value", "number value");
        writeFirstLayout(code, "number");

        assertThat(context.build(Source.of(code), cache).isFromCache()).isFalse();
        assertThat(context.build(Source.of(code), cache).isFromCache()).isTrue();
    }

    /** Writes the entry for a kernel like {@code SET} byte by byte, so that a change to the product cannot change it. */
    private void writeFirstLayout(String code, String valueType) throws Exception {
        MessageDigest digest = MessageDigest.getInstance("SHA-256");
        Stream.concat(context.device().compilerIdentity().stream(), Stream.of("ochre program cache 1", ""))
                .forEach(text -> digest.update((text.length() + ":" + text).getBytes(UTF_8)));
        byte[] key = digest.digest(("#line 1 \"<source>\"\n" + code + "\n").getBytes(UTF_8));
        Program program = context.build(code);
        ByteArrayOutputStream contents = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(contents);
        out.writeInt(1);
        out.writeUTF("set");
        out.writeInt(2);
        out.writeInt(CL.CL_KERNEL_ARG_ADDRESS_GLOBAL);
        out.writeUTF("int*");
        out.writeUTF("out");
        out.writeInt(CL.CL_KERNEL_ARG_ADDRESS_PRIVATE);
        out.writeUTF(valueType);
        out.writeUTF("value");
        out.write(Binaries.entry(program, program).binaries().get(0));
        digest.update(key);
        Path file = Files.move(
                Files.createTempFile(folder, "", ""),
                folder.resolve(HexFormat.of().formatHex(key) + ".ochre"));
        Files.write(file, digest.digest(contents.toByteArray()));
        Files.write(file, contents.toByteArray(), StandardOpenOption.APPEND);
    }

    @Test
    void subDevicesShareAnEntry() {
        List<Device> parts = catchThrowable(() -> context.device().splitByCounts(1, 1)) == null
                ? context.device().splitByCounts(1, 1)
                : List.of();
        device.assume(!parts.isEmpty(), "sub-devices");

        assertThat(runOnEach(parts, cache)).isEqualTo("false [7, 7]");
        assertThat(runOnEach(parts, cache)).isEqualTo("true [7, 7]");
    }

    @Test
    void programIsCachedForAllDevices() {
        assumeTrue(device.driver().contains("PoCL"), "Only PoCL can be asked for two devices");
        Fork fork = Fork.of(BuildForAll.class)
                .environment("XDG_CACHE_HOME", temporary)
                .environment("POCL_DEVICES", "basic pthread");

        assertThat(fork.run().succeeded().stdout()).startsWith("false [7, 7]");
        assertThat(fork.run().succeeded().stdout()).startsWith("true [7, 7]");
    }

    static final class BuildForAll {
        public static void main(String[] args) {
            System.out.println(runOnEach(Device.all(), ProgramCache.forUser()));
        }
    }

    private static String runOnEach(List<Device> devices, ProgramCache cache) {
        try (Context context = Context.create(devices)) {
            Program program = context.build(Source.of("typedef int number;" + SET.replace("int v", "number v")), cache);
            Kernel set = program.kernel("set");
            assertThat(set.parameters().get(1).elementType()).contains(INT);
            List<Integer> results = new ArrayList<>();
            for (CommandQueue queue : context.queues()) {
                DeviceBuffer<int[]> out = context.buffer(new int[1]);
                set.over(1).on(queue).run(out, 7);
                results.add(queue.readAsync(out).get()[0]);
            }
            return program.isFromCache() + " " + results;
        }
    }

    @Test
    void damagedEntryIsRebuiltAndReplaced() throws IOException {
        context.build(ANSWER.define("VALUE", 3), cache);
        byte[] ofAnotherKey = Files.readAllBytes(entries().get(0));
        Files.delete(entries().get(0));
        Source source = ANSWER.define("VALUE", 4);
        context.build(source, cache);
        Path entry = entries().get(0);
        byte[] good = Files.readAllBytes(entry);
        byte[] flipped = good.clone();
        flipped[good.length / 2] ^= 1;

        for (byte[] damaged : List.of(new byte[0], Arrays.copyOf(good, good.length - 1), flipped, ofAnotherKey)) {
            Files.write(entry, damaged);
            Program rebuilt = context.build(source, cache);
            assertThat(rebuilt.isFromCache()).isFalse();
            assertThat(answerOf(rebuilt)).isEqualTo(4);
            assertThat(context.build(source, cache).isFromCache()).isTrue();
        }
    }

    @Test
    void leastRecentlyUsedEntriesGoAndOtherFilesStay() throws IOException {
        context.build(ANSWER.define("VALUE", 3), cache);
        long limit = Files.size(entries().get(0)) * 5 / 2;
        ProgramCache small = ProgramCache.at(folder, limit);
        Path notes = Files.write(folder.resolve("notes.txt"), new byte[(int) limit]);
        Path abandoned =
                Files.setLastModifiedTime(Files.createFile(folder.resolve("1.ochre-partial")), FileTime.fromMillis(0));

        context.build(ANSWER.define("VALUE", 4), small);
        context.build(ANSWER.define("VALUE", 3), small);
        context.build(ANSWER.define("VALUE", 5), small);

        assertThat(entries()).hasSize(2);
        assertThat(notes).exists();
        assertThat(abandoned).doesNotExist();
        assertThat(context.build(ANSWER.define("VALUE", 3), small).isFromCache())
                .isTrue();
        assertThat(context.build(ANSWER.define("VALUE", 4), small).isFromCache())
                .isFalse();
    }

    @Test
    void onlyTheUserHasAccess() throws IOException {
        assumeTrue(folder.getFileSystem().supportedFileAttributeViews().contains("posix"), "Needs POSIX permissions");
        context.build(Source.of(SET), cache);
        Path entry = entries().get(0);

        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(folder)))
                .isEqualTo("rwx------");
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(entry)))
                .isEqualTo("rw-------");

        Files.setPosixFilePermissions(entry, PosixFilePermissions.fromString("rw-rw-rw-"));
        assertThat(context.build(Source.of(SET), cache).isFromCache()).isFalse();

        Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwxrwxrwx"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ProgramCache.at(folder, 1000))
                .withMessageStartingWith("another user can write to");
    }

    @Test
    void buildSucceedsWhenNothingCanBeStored() throws IOException {
        Files.delete(folder);
        Files.createFile(folder);

        assertThat(answerOf(context.build(ANSWER.define("VALUE", 3), cache))).isEqualTo(3);
    }

    @Test
    void processesShareTheUsersCache() throws IOException {
        Supplier<String> process = () -> Fork.of(BuildCached.class)
                .environment("XDG_CACHE_HOME", temporary)
                .run()
                .succeeded()
                .stdout();
        folder = temporary.resolve("ochre/programs");

        List<CompletableFuture<String>> racing = Stream.generate(() -> CompletableFuture.supplyAsync(process))
                .limit(2)
                .toList();

        assertThat(racing).map(CompletableFuture::join).allMatch(output -> output.startsWith("7 "));
        assertThat(process.get()).startsWith("7 true");
        assertThat(folder.toFile().list()).hasSize(1);
    }

    @Test
    void eachDeviceHasItsOwnEntry() throws IOException {
        assumeTrue(device.driver().contains("PoCL"), "Only PoCL can be asked for two devices");
        Fork fork = Fork.of(BuildCached.class)
                .environment("XDG_CACHE_HOME", temporary)
                .environment("POCL_DEVICES", "basic pthread");

        assertThat(fork.environment("OCHRE_DEVICE", 0).run().succeeded().stdout())
                .startsWith("7 false");
        assertThat(fork.environment("OCHRE_DEVICE", 1).run().succeeded().stdout())
                .startsWith("7 false");
    }

    static final class BuildCached {
        public static void main(String[] args) {
            try (Context context = Context.create()) {
                Program program = context.build(Source.of(SET), ProgramCache.forUser());
                DeviceBuffer<int[]> out = context.buffer(INT, 1);
                program.kernel("set").over(1).run(out, 7);
                System.out.println(out.read()[0] + " " + program.isFromCache());
            }
        }
    }

    private List<Path> entries() throws IOException {
        try (Stream<Path> files = Files.list(folder)) {
            return files.filter(file -> file.toString().endsWith(".ochre")).toList();
        }
    }
}
