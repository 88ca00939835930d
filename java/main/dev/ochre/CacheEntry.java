package dev.ochre;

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
record CacheEntry(byte[] binary, Map<String, List<Parameter>> signatures) {
    /** Part of every key, so that a change of the layout makes old entries miss. */
    static final String LAYOUT = "ochre program cache 1";

    private static final int CHECKSUM_BYTES = 32;

    static MessageDigest sha256() {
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
        Map<String, List<Parameter>> signatures = new HashMap<>();
        for (int kernels = in.readInt(); kernels > 0; kernels--) {
            List<Parameter> parameters = new ArrayList<>();
            signatures.put(in.readUTF(), parameters);
            for (int count = in.readInt(); count > 0; count--) {
                parameters.add(new Parameter(in.readInt(), in.readUTF(), in.readUTF()));
            }
        }
        return new CacheEntry(in.readAllBytes(), signatures);
    }

    byte[] encode(byte[] key) throws IOException {
        ByteArrayOutputStream contents = new ByteArrayOutputStream();
        DataOutputStream out = new DataOutputStream(contents);
        out.writeInt(signatures.size());
        for (Map.Entry<String, List<Parameter>> kernel : signatures.entrySet()) {
            out.writeUTF(kernel.getKey());
            out.writeInt(kernel.getValue().size());
            for (Parameter parameter : kernel.getValue()) {
                out.writeInt(parameter.addressSpace);
                out.writeUTF(parameter.typeName);
                out.writeUTF(parameter.name);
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
