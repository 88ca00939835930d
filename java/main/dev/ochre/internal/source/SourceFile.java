package dev.ochre.internal.source;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The bytes of a kernel or a header.
 *
 * @param name what diagnostics call it; the same by whichever route it is found
 * @param folder where its own includes are looked for first
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record SourceFile(
        String name, byte[] bytes, @Nullable Folder folder) {
    /** The most code in one program, far above any real one. */
    static final int MAX_BYTES = 64 << 20;

    /** A place to look for includes. */
    public interface Folder {
        @Nullable
        SourceFile find(String name);
    }

    public record Directory(Path path) implements Folder {
        @Override
        public @Nullable SourceFile find(String name) {
            try {
                Path file = path.resolve(name);
                return Files.isRegularFile(file) ? read(file) : null;
            } catch (InvalidPathException notAFileName) {
                return null;
            }
        }

        @Override
        public String toString() {
            return path.toString();
        }
    }

    /** A folder of the class path; {@code path} starts with a slash. */
    public record Resources(Class<?> owner, String path) implements Folder {
        public static Resources of(Class<?> owner, String folder) {
            return new Resources(owner, resolve("/" + owner.getPackageName().replace('.', '/'), folder));
        }

        @Override
        public @Nullable SourceFile find(String name) {
            String resource = resolve(path, name);
            try (InputStream stream = owner.getResourceAsStream(resource)) {
                return stream == null
                        ? null
                        : new SourceFile(
                                resource, readAll(stream, resource), new Resources(owner, resolve(resource, "..")));
            } catch (IOException failure) {
                throw new UncheckedIOException("cannot read the resource " + resource, failure);
            }
        }

        /** Jars do not resolve dots themselves. */
        private static String resolve(String folder, String name) {
            Deque<String> parts = new ArrayDeque<>();
            for (String part : (name.startsWith("/") ? name : folder + "/" + name).split("/", -1)) {
                if (part.equals("..")) {
                    parts.pollLast();
                } else if (!part.isEmpty() && !part.equals(".")) {
                    parts.addLast(part);
                }
            }
            return "/" + String.join("/", parts);
        }

        @Override
        public String toString() {
            return "the class path's " + path;
        }
    }

    public static SourceFile read(Path file) {
        try (InputStream stream = Files.newInputStream(file)) {
            byte[] bytes = readAll(stream, file.toString());
            Path folder = Objects.requireNonNull(file.toAbsolutePath().getParent());
            String name = folder.toRealPath().resolve(file.getFileName()).toString();
            return new SourceFile(name, bytes, new Directory(folder));
        } catch (NoSuchFileException failure) {
            throw new UncheckedIOException("there is no file " + file.toAbsolutePath(), failure);
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot read " + file + ": " + failure, failure);
        }
    }

    public static SourceFile read(Class<?> owner, String name) {
        Resources folder = Resources.of(owner, "");
        SourceFile file = folder.find(name);
        if (file == null) {
            String resource = Resources.resolve(folder.path, name);
            throw new UncheckedIOException(
                    "there is no resource " + resource + " for " + owner.getName(), new NoSuchFileException(resource));
        }
        return file;
    }

    private static byte[] readAll(InputStream stream, String name) throws IOException {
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
