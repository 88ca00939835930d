package dev.ochre;

import dev.ochre.internal.cache.CacheEntry;
import dev.ochre.internal.cache.CacheFolder;
import dev.ochre.internal.source.TranslationUnit;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/**
 * Program binaries on disk, for {@link Context#build(Source, ProgramCache)}. An entry is found by its source, includes,
 * defines, options, device and driver. Processes may share a cache. An entry that is damaged is compiled again and never
 * reaches the driver; one that cannot be stored costs a warning in the log {@code dev.ochre}, and no failure.
 */
public final class ProgramCache {
    private static final long DEFAULT_MAX_BYTES = 256L << 20;

    private final CacheFolder files;

    private ProgramCache(CacheFolder files) {
        this.files = files;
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
        return new ProgramCache(CacheFolder.open(folder, maxBytes));
    }

    Program build(Context context, TranslationUnit unit) {
        if (context.with(Context::devicesOf).size() > 1) {
            return Program.build(context, unit); // an entry holds the binary of one device
        }
        byte[] key = CacheEntry.key(context.device().compilerIdentity(), unit.options(), unit.code());
        Program program = load(context, unit, key);
        if (program == null) {
            program = Program.build(context, unit);
            try {
                files.store(key, program.toCacheEntry());
            } catch (IOException | CLException failure) {
                warn("Cannot store " + files.fileOf(key), failure);
            }
        }
        return program;
    }

    private @Nullable Program load(Context context, TranslationUnit unit, byte[] key) {
        try {
            CacheEntry entry = files.load(key);
            return entry == null ? null : Program.load(context, entry, unit.options());
        } catch (IOException | CLException failure) {
            warn("Cannot use " + files.fileOf(key), failure);
            return null;
        }
    }

    private static void warn(String message, Exception cause) {
        System.getLogger("dev.ochre").log(System.Logger.Level.WARNING, message + ": " + cause);
    }
}
