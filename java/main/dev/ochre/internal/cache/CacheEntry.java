package dev.ochre.internal.cache;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A program's binary and its kernels' signatures. On disk, a checksum of the key and the contents comes first. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record CacheEntry(byte[] binary, Map<String, List<Declaration>> signatures) {
    /** A kernel's parameter, as the driver tells it. */
    public record Declaration(int addressSpace, String typeName, String name) {}

    /** Part of every key, so that a change of the layout makes old entries miss. */
    private static final String LAYOUT = "ochre program cache 1";

    private static final int CHECKSUM_BYTES = 32;

    /** The key of {@code code}, built with these options by the compiler that {@code identity} describes. */
    public static byte[] key(List<String> identity, String options, byte[] code) {
        MessageDigest digest = sha256();
        List<String> texts = new ArrayList<>(identity);
        texts.add(LAYOUT);
        texts.add(options);
        texts.forEach(text -> digest.update((text.length() + ":" + text).getBytes(UTF_8)));
        return digest.digest(code);
    }

    private static MessageDigest sha256() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new AssertionError("every Java runtime has SHA-256", impossible);
        }
    }

    /** The entry in {@code file}; null if that is damaged or belongs to another key. */
    static @Nullable CacheEntry decode(byte[] key, byte[] file) throws IOException {
        if (file.length < CHECKSUM_BYTES) {
            return null;
        }
        byte[] contents = Arrays.copyOfRange(file, CHECKSUM_BYTES, file.length);
        if (!Arrays.equals(checksum(key, contents), Arrays.copyOf(file, CHECKSUM_BYTES))) {
            return null;
        }
        DataInputStream in = new DataInputStream(new ByteArrayInputStream(contents));
        Map<String, List<Declaration>> signatures = new HashMap<>();
        for (int kernels = in.readInt(); kernels > 0; kernels--) {
            List<Declaration> parameters = new ArrayList<>();
            signatures.put(in.readUTF(), parameters);
            for (int count = in.readInt(); count > 0; count--) {
                parameters.add(new Declaration(in.readInt(), in.readUTF(), in.readUTF()));
            }
        }
        return new CacheEntry(in.readAllBytes(), signatures);
    }

    public byte[] encode(byte[] key) throws IOException {
        ByteArrayOutputStream contents = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(contents);
        out.writeInt(signatures.size());
        for (Map.Entry<String, List<Declaration>> kernel : signatures.entrySet()) {
            out.writeUTF(kernel.getKey());
            out.writeInt(kernel.getValue().size());
            for (Declaration parameter : kernel.getValue()) {
                out.writeInt(parameter.addressSpace());
                out.writeUTF(parameter.typeName());
                out.writeUTF(parameter.name());
            }
        }
        out.write(binary);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(checksum(key, contents.toByteArray()));
        contents.writeTo(file);
        return file.toByteArray();
    }

    private static byte[] checksum(byte[] key, byte[] contents) {
        MessageDigest digest = sha256();
        digest.update(key);
        return digest.digest(contents);
    }
}
