package dev.ochre;

import dev.ochre.internal.cache.CacheEntry;
import dev.ochre.internal.cache.CacheEntry.TypeFacts;
import dev.ochre.internal.cache.CacheFolder;
import dev.ochre.internal.cache.CacheKey;
import dev.ochre.internal.source.TranslationUnit;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import org.jocl.CLException;
import org.jspecify.annotations.Nullable;

/**
 * Program binaries on disk, for {@link Context#build(Source, ProgramCache)}. An entry is found by its source, includes,
 * defines, options, devices and driver; a source whose includes cannot all be known is compiled every time. Processes may share a cache. An entry that is damaged is compiled again and never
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

    Program build(Context context, Source source, TranslationUnit unit) {
        byte[] fingerprint = unit.fingerprint();
        if (fingerprint == null) {
            return Program.build(context, source, unit);
        }
        List<String> compilers = context.devices().stream()
                .flatMap(device -> device.compilerIdentity().stream())
                .toList();
        CacheKey key = CacheKey.of(CacheKey.LAYOUT, compilers, unit.options(), fingerprint);
        StructCheck.Memory members = (question, ask) -> members(key.and(question), ask, unit);
        ProgramBuilder builder =
                new ProgramBuilder(context, unit, new StructCheck(context, unit, source.declared, members));

        Program program = load(key, builder::load);
        if (program == null) {
            CacheKey older = CacheKey.of(CacheKey.FIRST_LAYOUT, compilers, unit.options(), fingerprint);
            program = load(older, entry -> hasOnlyBuiltInTypes(entry) ? builder.load(entry) : null);
        }
        return program != null ? program : builder.build(entry -> store(key, entry, unit));
    }

    /** An entry of the first layout cannot say what a typedef or a struct is. */
    private static boolean hasOnlyBuiltInTypes(CacheEntry entry) {
        return entry.signatures().values().stream()
                .flatMap(List::stream)
                .map(parameter -> parameter.typeName().replace("*", "").strip())
                .allMatch(type -> ElementType.named(type) != null || type.matches("|void|sampler_t|image[123]d\\w*_t"));
    }

    private Map<String, TypeFacts> members(CacheKey key, Supplier<Map<String, TypeFacts>> ask, TranslationUnit unit) {
        Map<String, TypeFacts> stored = load(key, CacheEntry::types);
        if (stored != null) {
            return stored;
        }
        Map<String, TypeFacts> found = ask.get();
        store(key, () -> new CacheEntry(List.of(), false, Map.of(), found), unit);
        return found;
    }

    /** The answer to a question about a source on one device, from an earlier run if there was one. */
    int choice(Device device, TranslationUnit unit, List<String> question, IntSupplier measure) {
        byte[] fingerprint = unit.fingerprint();
        if (fingerprint == null) {
            return measure.getAsInt();
        }
        CacheKey key = CacheKey.of(CacheKey.LAYOUT, device.compilerIdentity(), unit.options(), fingerprint)
                .and(question)
                .and(List.of(device.computeUnits() + " compute units")); // A sub-device has its parent's name.
        Integer stored =
                load(key, entry -> ByteBuffer.wrap(entry.binaries().get(0)).getInt());
        if (stored != null) {
            return stored;
        }
        int found = measure.getAsInt();
        byte[] answer = ByteBuffer.allocate(Integer.BYTES).putInt(found).array();
        store(key, () -> new CacheEntry(List.of(answer), false, Map.of(), Map.of()), unit);
        return found;
    }

    private <T> @Nullable T load(CacheKey key, Function<CacheEntry, @Nullable T> use) {
        try {
            CacheEntry entry = files.load(key);
            return entry == null ? null : use.apply(entry);
        } catch (IOException | CLException failure) {
            warn("Cannot use " + files.fileOf(key), failure);
            return null;
        }
    }

    private void store(CacheKey key, Supplier<CacheEntry> entry, TranslationUnit unit) {
        try {
            // The compiler read the headers later than the key did.
            if (unit.isUnchanged()) {
                files.store(key, entry.get());
            }
        } catch (IOException | CLException failure) {
            warn("Cannot store " + files.fileOf(key), failure);
        }
    }

    private static void warn(String message, Exception cause) {
        System.getLogger("dev.ochre").log(System.Logger.Level.WARNING, message + ": " + cause);
    }
}
