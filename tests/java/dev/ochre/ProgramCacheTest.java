package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ochre.testing.Fork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ProgramCacheTest extends WithContext {
    private static final Source ANSWER = Source.of("kernel void answer(global int* out) { *out = VALUE; }");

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
