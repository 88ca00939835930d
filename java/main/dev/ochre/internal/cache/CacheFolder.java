package dev.ochre.internal.cache;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The files of a program cache: private to the user, written whole or not at all, and bounded in size. */
public final class CacheFolder {
    private static final int MAX_ENTRY_BYTES = 1 << 30;
    private static final String ENTRY_SUFFIX = ".ochre";
    private static final String PARTIAL_SUFFIX = ".ochre-partial";
    private static final Pattern OUR_FILES = Pattern.compile("[0-9a-f]{64}\\.ochre|[0-9]+\\.ochre-partial");
    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    private final Path folder;
    private final long maxBytes;
    private final UserPrincipal user;

    private CacheFolder(Path folder, long maxBytes, UserPrincipal user) {
        this.folder = folder;
        this.maxBytes = maxBytes;
        this.user = user;
    }

    /** Makes the folder if need be, and refuses one that another user can write to. */
    public static CacheFolder open(Path folder, long maxBytes) {
        try {
            createPrivately(folder);
            // Whoever owns a new file is the current user, also where that user has no name.
            Path probe = Files.createTempFile(folder, "", PARTIAL_SUFFIX);
            UserPrincipal user = Files.getOwner(probe);
            Files.delete(probe);
            if (isPosix(folder) && !isPrivate(folder.toRealPath(), user)) {
                throw new IllegalArgumentException(
                        "another user can write to " + folder + ", so it cannot hold programs; name a new folder");
            }
            return new CacheFolder(folder, maxBytes, user);
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot keep a program cache in " + folder + ": " + failure, failure);
        }
    }

    public Path fileOf(CacheKey key) {
        return folder.resolve(key + ENTRY_SUFFIX);
    }

    /** The entry for a key, which counts as used now; null if there is none that is whole and the user's own. */
    public @Nullable CacheEntry load(CacheKey key) throws IOException {
        Path file = fileOf(key);
        try (InputStream stream = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            byte[] bytes = stream.readNBytes((int) Math.min(maxBytes, MAX_ENTRY_BYTES));
            CacheEntry entry = isPosix(file) && !isPrivate(file, user) ? null : CacheEntry.decode(key, bytes);
            if (entry != null) {
                Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
            }
            return entry;
        } catch (NoSuchFileException miss) {
            return null;
        }
    }

    public void store(CacheKey key, CacheEntry entry) throws IOException {
        write(entry.encode(key), fileOf(key));
    }

    private void write(byte[] entry, Path file) throws IOException {
        if (entry.length > Math.min(maxBytes, MAX_ENTRY_BYTES)) {
            return;
        }
        createPrivately(folder);
        // Only its owner can read a temporary file, and a rename shows other processes all of it or nothing.
        Path partial = Files.createTempFile(folder, "", PARTIAL_SUFFIX);
        try {
            Files.write(partial, entry);
            Files.setLastModifiedTime(partial, FileTime.from(Instant.now())); // the same clock as for a hit
            Files.move(partial, file, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
        evict();
    }

    private void evict() throws IOException {
        record Stored(Path file, long bytes, Instant used) {}
        List<Stored> entries = new ArrayList<>();
        try (DirectoryStream<Path> files = Files.newDirectoryStream(
                folder, file -> OUR_FILES.matcher(file.getFileName().toString()).matches())) {
            for (Path file : files) {
                try {
                    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
                    Instant used = attributes.lastModifiedTime().toInstant();
                    if (file.toString().endsWith(ENTRY_SUFFIX)) {
                        entries.add(new Stored(file, attributes.size(), used));
                    } else if (used.plus(ABANDONED_AFTER).isBefore(Instant.now())) {
                        Files.delete(file);
                    }
                } catch (NoSuchFileException removedByAnotherProcess) {
                    // Then it takes no room.
                }
            }
        }
        entries.sort(Comparator.comparing(Stored::used).reversed());
        long total = 0;
        for (Stored entry : entries) {
            total += entry.bytes;
            if (total > maxBytes) {
                Files.deleteIfExists(entry.file);
            }
        }
    }

    private static void createPrivately(Path folder) throws IOException {
        if (Files.isDirectory(folder)) {
            return;
        }
        if (isPosix(folder)) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        } else {
            Files.createDirectories(folder);
        }
    }

    private static boolean isPrivate(Path path, UserPrincipal user) throws IOException {
        Set<PosixFilePermission> permissions = Files.getPosixFilePermissions(path, NOFOLLOW_LINKS);
        return Files.getOwner(path, NOFOLLOW_LINKS).equals(user)
                && !permissions.contains(GROUP_WRITE)
                && !permissions.contains(OTHERS_WRITE);
    }

    private static boolean isPosix(Path path) {
        return path.getFileSystem().supportedFileAttributeViews().contains("posix");
    }
}
