package dev.ochre.internal.loading;

import java.io.File;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;

/** A new folder whose files no other user can replace. Closing it deletes it. */
final class PrivateFolder implements AutoCloseable {
    static final boolean UNIX =
            FileSystems.getDefault().supportedFileAttributeViews().contains("unix");

    private static final String PREFIX = "ochre-native-";
    private static final int ATTEMPTS = 100;
    private static final int WRITABLE_BY_OTHERS = 0b000_010_010;
    private static final int STICKY = 1 << 9;
    /** Another process may be about to load from a younger folder. */
    private static final long LEFTOVER_MILLIS = 60_000;

    private final Path path;
    private final List<Path> files = new ArrayList<>();

    private PrivateFolder(Path path) {
        this.path = path;
    }

    static PrivateFolder createIn(Path place) throws IOException {
        // Resolving links first means that the folders checked are the folders used.
        Path parent = place.toRealPath();
        PrivateFolder folder = new PrivateFolder(create(parent));
        try {
            if (UNIX) {
                folder.checkAncestors();
            } else {
                sweep(parent.toFile());
            }
            return folder;
        } catch (IOException e) {
            folder.close();
            throw e;
        }
    }

    /**
     * Files.createTempDirectory would spend tens of milliseconds on a SecureRandom. The name need not be secret,
     * because creation fails if anything has it already.
     */
    private static Path create(Path parent) throws IOException {
        for (int attempt = 1; ; attempt++) {
            Path path = parent.resolve(PREFIX + Long.toHexString(System.nanoTime()));
            try {
                return UNIX
                        ? Files.createDirectory(
                                path,
                                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")))
                        : Files.createDirectory(path);
            } catch (FileAlreadyExistsException e) {
                if (attempt == ATTEMPTS) {
                    throw e;
                }
            }
        }
    }

    /** Whoever can rename a folder on the way here can put another in its place. */
    private void checkAncestors() throws IOException {
        Object user = Files.getAttribute(path, "unix:uid", LinkOption.NOFOLLOW_LINKS);
        // In a user namespace the administrator is not number 0, but still owns the root folder.
        Object administrator = Files.getAttribute(path.getRoot(), "unix:uid");
        for (Path folder = path.getParent(); folder != null; folder = folder.getParent()) {
            Object owner = Files.getAttribute(folder, "unix:uid");
            int mode = (Integer) Files.getAttribute(folder, "unix:mode");
            if (!owner.equals(user) && !owner.equals(administrator) && !owner.equals(0)) {
                throw new IOException(folder + " belongs to another user, who could replace the library");
            }
            if ((mode & WRITABLE_BY_OTHERS) != 0 && (mode & STICKY) == 0) {
                throw new IOException(
                        folder + " is writable by other users and not sticky, so they could replace the library");
            }
        }
    }

    /** Windows cannot delete a library while it is loaded, so each run clears up after those that have ended. */
    private static void sweep(File parent) {
        long oldest = System.currentTimeMillis() - LEFTOVER_MILLIS;
        for (String name : list(parent)) {
            File folder = new File(parent, name);
            if (name.startsWith(PREFIX) && folder.lastModified() < oldest && isNoLink(folder.toPath())) {
                for (String file : list(folder)) {
                    new File(folder, file).delete();
                }
                folder.delete();
            }
        }
    }

    /** Emptying a link or a junction would delete someone's files elsewhere. */
    private static boolean isNoLink(Path folder) {
        try {
            return folder.toRealPath().equals(folder);
        } catch (IOException e) {
            return false;
        }
    }

    private static String[] list(File folder) {
        String[] names = folder.list();
        return names == null ? new String[0] : names;
    }

    /** The path for a file that the caller will write. */
    Path newFile(String name) {
        Path file = path.resolve(name);
        files.add(file);
        return file;
    }

    /** A failure to delete is no reason to give up a library that has loaded. */
    @Override
    public void close() {
        for (Path file : files) {
            file.toFile().delete();
        }
        path.toFile().delete();
    }
}
