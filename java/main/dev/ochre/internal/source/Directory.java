package dev.ochre.internal.source;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A folder of any file system. */
public record Directory(Path location) implements Folder {
    public Directory {
        location = location.toAbsolutePath();
    }

    @Override
    public String path() {
        return location.toString();
    }

    @Override
    public @Nullable Object container() {
        return location.getFileSystem().equals(FileSystems.getDefault()) ? null : location.getFileSystem();
    }

    @Override
    public @Nullable SourceFile find(String name) {
        Path file;
        try {
            file = location.resolve(name);
        } catch (InvalidPathException failure) {
            throw new UncheckedIOException(new IOException(failure));
        }
        if (Files.isRegularFile(file)) {
            return SourceFile.read(file);
        }
        if (Files.exists(file) && !Files.isDirectory(file)) {
            // Reading a pipe would take its contents from the compiler.
            throw new UncheckedIOException(new IOException(file + " is not a regular file"));
        }
        return null;
    }

    @Override
    public List<String> list() throws IOException {
        if (!Files.isDirectory(location)) {
            return List.of();
        }
        String separator = location.getFileSystem().getSeparator();
        try (Stream<Path> files = Files.walk(location)) {
            return files.filter(Files::isRegularFile)
                    .map(file -> location.relativize(file).toString().replace(separator, "/"))
                    .toList();
        }
    }
}
