package dev.ochre.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** What an entry is found by. It includes the layout, so that no release meets an entry that it cannot read. */
public final class CacheKey {
    /** Entries with one binary, and nothing about typedefs and structs. */
    public static final int FIRST_LAYOUT = 1;

    public static final int LAYOUT = 2;

    final int layout;
    private final byte[] digest;

    private CacheKey(int layout, byte[] digest) {
        this.layout = layout;
        this.digest = digest;
    }

    /** The key of {@code code}, built with these options by the compilers that {@code identity} describes. */
    public static CacheKey of(int layout, List<String> identity, String options, byte[] code) {
        MessageDigest digest = sha256();
        List<String> texts = new ArrayList<>(identity);
        texts.add("ochre program cache " + layout);
        texts.add(options);
        texts.forEach(text -> digest.update((text.length() + ":" + text).getBytes(UTF_8)));
        return new CacheKey(layout, digest.digest(code));
    }

    /** The key of something more that is known about the same program. */
    public CacheKey and(List<String> question) {
        return of(layout, question, "", digest);
    }

    byte[] checksum(byte[] contents) {
        MessageDigest checksum = sha256();
        checksum.update(digest);
        return checksum.digest(contents);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError("every Java runtime has SHA-256", impossible);
        }
    }

    @Override
    public String toString() {
        return HexFormat.of().formatHex(digest);
    }
}
