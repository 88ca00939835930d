package dev.ochre.internal.source;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Comparator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A new temporary folder that only the user can enter. It goes when it is closed, or when the JVM ends before that. */
final class ScratchFolder implements AutoCloseable {
    private static final String PREFIX = "ochre-sources-";
    private static final Pattern PLAIN = Pattern.compile("[\\w./:+~-]+");

    final Path path;
    private final Thread atExit = new Thread(this::delete, "ochre-sources-cleanup");

    /** The same {@code label} gives the same path unless that is taken, since drivers' own caches go by the options. */
    ScratchFolder(String label) throws IOException {
        Path parent = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        if (!isPlain(forCompiler(parent.toString())) && Files.isWritable(Path.of("/tmp"))) {
            parent = Path.of("/tmp").toAbsolutePath();
        }
        path = create(parent, label);
        try {
            Runtime.getRuntime().addShutdownHook(atExit);
        } catch (IllegalStateException ending) {
            // Then closing has to do.
        }
    }

    /** Whether every driver takes it as one word of its options. */
    static boolean isPlain(String path) {
        return PLAIN.matcher(path).matches();
    }

    static String forCompiler(String path) {
        return path.replace(File.separatorChar, '/');
    }

    private static Path create(Path parent, String label) throws IOException {
        FileAttribute<?>[] attributes =
                FileSystems.getDefault().supportedFileAttributeViews().contains("posix")
                        ? new FileAttribute<?>[] {
                            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------"))
                        }
                        : new FileAttribute<?>[0];
        try {
            return Files.createDirectory(parent.resolve(PREFIX + label), attributes);
        } catch (FileAlreadyExistsException taken) {
            return Files.createTempDirectory(parent, PREFIX, attributes);
        }
    }

    @Override
    public void close() {
        try {
            Runtime.getRuntime().removeShutdownHook(atExit);
        } catch (IllegalStateException ending) {
            // The hook may be at work too.
        }
        delete();
    }

    /** The walk does not follow links, so the folders that they lead to are safe. */
    private void delete() {
        try (Stream<Path> files = Files.walk(path)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        } catch (IOException | UncheckedIOException goneAlready) {
            // No reason to fail a build.
        }
    }
}
