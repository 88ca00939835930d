package dev.ochre;

import static java.nio.charset.StandardCharsets.UTF_8;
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
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/**
 * Program binaries on disk, for {@link Context#build(Source, ProgramCache)}. An entry is found by its source, includes,
 * defines, options, device and driver. Processes may share a cache. An entry that is damaged is compiled again and never
 * reaches the driver; one that cannot be stored costs a warning in the log {@code dev.ochre}, and no failure.
 */
public final class ProgramCache {
    private static final long DEFAULT_MAX_BYTES = 256L << 20;
    private static final int MAX_ENTRY_BYTES = 1 << 30;
    private static final String ENTRY_SUFFIX = ".ochre";
    private static final String PARTIAL_SUFFIX = ".ochre-partial";
    private static final Pattern OUR_FILES = Pattern.compile("[0-9a-f]{64}\\.ochre|[0-9]+\\.ochre-partial");
    private static final Duration ABANDONED_AFTER = Duration.ofHours(1);

    private final Path folder;
    private final long maxBytes;
    private final UserPrincipal user;

    private ProgramCache(Path folder, long maxBytes, UserPrincipal user) {
        this.folder = folder;
        this.maxBytes = maxBytes;
        this.user = user;
    }

    /**
     * {@return a cache of up to 256 MiB in the user's cache folder} That is {@code ochre/programs} in {@code
     * XDG_CACHE_HOME}, {@code LOCALAPPDATA} or {@code ~/.cache}.
     */
    public static ProgramCache forUser() {
        Path base = Path.of(System.getProperty("user.home"), ".cache");
        for (String variable : List.of("LOCALAPPDATA", "XDG_CACHE_HOME")) {
            String value = System.getenv(variable);
            if (value != null && Path.of(value).isAbsolute()) {
                base = Path.of(value);
            }
        }
        return at(base.resolve("ochre").resolve("programs"), DEFAULT_MAX_BYTES);
    }

    /**
     * {@return a cache in the given folder, which is made if need be}
     *
     * @param folder a folder that only this user can write to, since a binary is code that will run
     * @param maxBytes the size above which the entries that were used longest ago are deleted
     */
    public static ProgramCache at(Path folder, long maxBytes) {
        if (maxBytes <= 0) {
            throw new IllegalArgumentException("maxBytes must be positive, not " + maxBytes);
        }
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
            return new ProgramCache(folder, maxBytes, user);
        } catch (IOException failure) {
            throw new UncheckedIOException("cannot keep a program cache in " + folder + ": " + failure, failure);
        }
    }

    Program build(Context context, TranslationUnit unit) {
        if (context.with(Context::devicesOf).size() > 1) {
            return Program.build(context, unit); // an entry holds the binary of one device
        }
        byte[] key = key(context.device(), unit);
        Path file = folder.resolve(HexFormat.of().formatHex(key) + ENTRY_SUFFIX);
        Program program = load(context, unit, key, file);
        if (program == null) {
            program = Program.build(context, unit);
            try {
                store(program.toCacheEntry().encode(key), file);
            } catch (IOException | CLException failure) {
                warn("Cannot store " + file, failure);
            }
        }
        return program;
    }

    private static byte[] key(Device device, TranslationUnit unit) {
        MessageDigest digest = CacheEntry.sha256();
        List<String> texts = new ArrayList<>(device.compilerIdentity());
        texts.add(CacheEntry.LAYOUT);
        texts.add(unit.options());
        texts.forEach(text -> digest.update((text.length() + ":" + text).getBytes(UTF_8)));
        return digest.digest(unit.code());
    }

    private @Nullable Program load(Context context, TranslationUnit unit, byte[] key, Path file) {
        try (InputStream stream = Files.newInputStream(file, NOFOLLOW_LINKS)) {
            byte[] bytes = stream.readNBytes((int) Math.min(maxBytes, MAX_ENTRY_BYTES));
            CacheEntry entry = isPosix(file) && !isPrivate(file, user) ? null : CacheEntry.decode(key, bytes);
            if (entry == null) {
                return null;
            }
            Files.setLastModifiedTime(file, FileTime.from(Instant.now()));
            return Program.load(context, entry, unit.options());
        } catch (NoSuchFileException miss) {
            return null;
        } catch (IOException | CLException failure) {
            warn("Cannot use " + file, failure);
            return null;
        }
    }

    private void store(byte[] entry, Path file) throws IOException {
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

    private static void warn(String message, Exception cause) {
        System.getLogger("dev.ochre").log(System.Logger.Level.WARNING, message + ": " + cause);
    }
}
