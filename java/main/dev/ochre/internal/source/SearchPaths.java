package dev.ochre.internal.source;

import static dev.ochre.internal.source.ScratchFolder.forCompiler;
import static dev.ochre.internal.source.ScratchFolder.isPlain;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Gives each folder a path that a compiler can take after {@code -I}. Drivers split their options at spaces and cannot read
 * jars, so a folder with an odd name gets a link, and packed files get copies.
 */
final class SearchPaths implements AutoCloseable {
    private final String label;
    private final Map<Object, Path> copies = new HashMap<>();
    private final Map<Folder, String> paths = new HashMap<>();
    /** For each link and tree of copies, what the user calls it. */
    private final Map<String, String> realNames = new LinkedHashMap<>();

    private @Nullable ScratchFolder scratch;

    SearchPaths(String label) {
        this.label = label;
    }

    void copy(List<SourceFile> packed) throws IOException {
        // Class loaders hand out folders as if they were files, so the folders come first.
        for (SourceFile file : packed) {
            pathOf(Objects.requireNonNull(file.folder()));
        }
        for (SourceFile file : packed) {
            Path copy = inCopy(Objects.requireNonNull(file.folder()), file.name());
            if (!Files.isDirectory(copy)) {
                Files.write(copy, file.bytes());
            }
        }
    }

    /** With forward slashes. */
    String pathOf(Folder folder) throws IOException {
        String path = paths.get(folder);
        if (path == null) {
            Path onDisk = folder.container() == null
                    ? Path.of(folder.path())
                    : Files.createDirectories(inCopy(folder, folder.path()));
            path = forCompiler(plainlyNamed(onDisk, folder.path()).toString());
            paths.put(folder, path);
        }
        return path;
    }

    /** A new folder with these texts, by their files' names. */
    String folderWith(Map<String, String> texts) throws IOException {
        Path folder = Files.createDirectory(nextEntry("<includes>"));
        for (Map.Entry<String, String> text : texts.entrySet()) {
            Files.writeString(folder.resolve(text.getKey()), text.getValue());
        }
        return forCompiler(folder.toString());
    }

    /** A text of the compiler's, with the paths that the user knows. */
    String withRealNames(String text) {
        String result = text;
        for (Map.Entry<String, String> name : realNames.entrySet()) {
            result = result.replace(name.getKey(), name.getValue());
        }
        return result;
    }

    private Path plainlyNamed(Path folder, String realName) throws IOException {
        if (isPlain(forCompiler(folder.toString()))) {
            return folder;
        }
        Path link = nextEntry(realName);
        try {
            return Files.createSymbolicLink(link, folder);
        } catch (IOException | UnsupportedOperationException noLinks) {
            return folder; // as on Windows, where quotes have to do
        }
    }

    private Path inCopy(Folder folder, String absoluteName) throws IOException {
        Path root = copies.get(folder.container());
        if (root == null) {
            root = nextEntry("");
            copies.put(folder.container(), root);
        }
        Path path = root.resolve(absoluteName.replaceFirst("^/+", "")).normalize();
        if (!path.startsWith(root)) {
            throw new IOException(absoluteName + " leads out of its archive");
        }
        return path;
    }

    private Path nextEntry(String realName) throws IOException {
        if (scratch == null) {
            scratch = new ScratchFolder(label);
        }
        Path entry = scratch.path.resolve(realNames.size() + "_");
        realNames.put(forCompiler(entry.toString()), realName);
        return entry;
    }

    @Override
    public void close() {
        if (scratch != null) {
            scratch.close();
        }
    }
}
