package dev.ochre.internal.source;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a kernel or a header.
 *
 * @param name what diagnostics call it: its absolute path, the same by whichever route it is found
 * @param folder the one that it is in; null for text
 * @param canBeReread false for text and for a pipe
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record SourceFile(
        String name, byte[] bytes, @Nullable Folder folder, boolean canBeReread) {
    /** The most code that is held for one program, far above any real one. */
    static final int MAX_BYTES = 64 << 20;

    public static SourceFile inMemory(String name, byte[] bytes) {
        return new SourceFile(name, bytes, null, false);
    }

    public static SourceFile read(Path file) {
        try (InputStream stream = Files.newInputStream(file)) {
            byte[] bytes = readAll(stream, file.toString());
            Path folder =
                    Objects.requireNonNull(file.toAbsolutePath().getParent()).toRealPath();
            String name = folder.resolve(file.getFileName()).toString();
            // A name such as /dev/stdin may lead to a regular file, but not for a second reader.
            boolean canBeReread = Files.isRegularFile(file) && !name.matches("/(dev/(fd/\\d+|stdin)|proc/.*)");
            return new SourceFile(name, bytes, new Directory(folder), canBeReread);
        } catch (NoSuchFileException failure) {
            throw new UncheckedIOException("there is no file " + file.toAbsolutePath(), failure);
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot read " + file + ": " + failure, failure);
        }
    }

    /** The name without its folder. */
    String simpleName() {
        return folder == null ? name : name.substring(folder.path().length()).replaceFirst("^[/\\\\]", "");
    }

    static byte[] readAll(InputStream stream, String name) throws IOException {
        byte[] bytes = stream.readNBytes(MAX_BYTES + 1);
        if (bytes.length > MAX_BYTES) {
            throw tooLarge(name);
        }
        return bytes;
    }

    static IllegalArgumentException tooLarge(String what) {
        return new IllegalArgumentException(what + " is larger than the limit of " + (MAX_BYTES >> 20) + " MiB");
    }
}
