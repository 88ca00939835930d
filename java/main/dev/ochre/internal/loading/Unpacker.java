package dev.ochre.internal.loading;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.URL;
import java.net.URLConnection;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/**
 * Loads native libraries out of a jar. Each load writes fresh copies into a folder of its own, so that class loaders
 * and processes never share a file, and nothing left by an earlier run is trusted.
 */
public final class Unpacker {
    private Unpacker() {}

    /**
     * Loads the libraries in the given order, through the first temporary folder that is safe and allows it.
     *
     * @param libraries resources, whose file names are kept
     * @throws UnsatisfiedLinkError listing each folder with the reason why it failed
     */
    public static void load(List<URL> libraries) {
        StringBuilder failures = new StringBuilder();
        for (String place : places()) {
            try (PrivateFolder folder = PrivateFolder.createIn(Path.of(place))) {
                List<Path> files = new ArrayList<>();
                for (URL library : libraries) {
                    Path file = folder.newFile(fileName(library));
                    copy(library, file);
                    files.add(file);
                }
                for (Path file : files) {
                    System.load(file.toString());
                }
                return;
            } catch (IOException | InvalidPathException | UnsatisfiedLinkError e) {
                failures.append("\n  ").append(place).append(": ").append(e);
            }
        }
        throw new UnsatisfiedLinkError("Cannot unpack and load " + fileName(libraries.get(libraries.size() - 1))
                + ". Tried:" + failures + "\nIf the folders are at fault, name one with -Dochre.tmpdir=FOLDER that is"
                + " writable, is not mounted noexec, and that other users cannot change.");
    }

    private static Set<String> places() {
        String named = System.getProperty("ochre.tmpdir", "");
        if (!named.isEmpty()) {
            return Set.of(named);
        }
        Set<String> places = new LinkedHashSet<>();
        places.add(System.getProperty("java.io.tmpdir"));
        places.add(System.getProperty("user.home"));
        if (PrivateFolder.UNIX) {
            places.addAll(List.of("/tmp", "/var/tmp", "/dev/shm"));
        }
        return places;
    }

    private static String fileName(URL library) {
        String path = library.getPath();
        return path.substring(path.lastIndexOf('/') + 1);
    }

    private static void copy(URL library, Path file) throws IOException {
        URLConnection connection = library.openConnection();
        // A cached connection would hold the jar open after its class loader is closed.
        connection.setUseCaches(false);
        // Files.copy would load two dozen classes more.
        try (InputStream in = connection.getInputStream();
                OutputStream out = new FileOutputStream(file.toFile())) {
            in.transferTo(out);
        }
    }
}
