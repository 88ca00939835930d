package dev.ochre.internal.cache;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A program's binaries, and what drivers need not keep in them. On disk, a checksum of the key and the contents comes first.
 *
 * @param binaries one for each device
 * @param needsLink whether they are compiled objects instead of executables
 * @param types the typedefs and structs in the signatures, or the members of one struct
 */
public record CacheEntry(
        List<byte[]> binaries,
        boolean needsLink,
        Map<String, List<Declaration>> signatures,
        Map<String, TypeFacts> types) {
    /** A kernel's parameter, as the driver tells it. */
    public record Declaration(int addressSpace, String typeName, String name) {}

    /** What the compiler said of a type or a member. {@code standsFor} is empty unless it is a built-in type. */
    public record TypeFacts(int offset, int bytes, String standsFor) {}

    private static final int CHECKSUM_BYTES = 32;

    /** The entry in {@code file}; null if that is damaged or belongs to another key. */
    static @Nullable CacheEntry decode(CacheKey key, byte[] file) throws IOException {
        if (file.length < CHECKSUM_BYTES) {
            return null;
        }
        byte[] contents = Arrays.copyOfRange(file, CHECKSUM_BYTES, file.length);
        if (!Arrays.equals(key.checksum(contents), Arrays.copyOf(file, CHECKSUM_BYTES))) {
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
        if (key.layout == CacheKey.FIRST_LAYOUT) {
            return new CacheEntry(List.of(in.readAllBytes()), false, signatures, Map.of());
        }
        Map<String, TypeFacts> types = new HashMap<>();
        for (int count = in.readInt(); count > 0; count--) {
            types.put(in.readUTF(), new TypeFacts(in.readInt(), in.readInt(), in.readUTF()));
        }
        List<byte[]> binaries = new ArrayList<>();
        for (int count = in.readInt(); count > 0; count--) {
            binaries.add(in.readNBytes(in.readInt()));
        }
        return new CacheEntry(binaries, in.readBoolean(), signatures, types);
    }

    byte[] encode(CacheKey key) throws IOException {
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
        out.writeInt(types.size());
        for (Map.Entry<String, TypeFacts> type : types.entrySet()) {
            out.writeUTF(type.getKey());
            out.writeInt(type.getValue().offset());
            out.writeInt(type.getValue().bytes());
            out.writeUTF(type.getValue().standsFor());
        }
        out.writeInt(binaries.size());
        for (byte[] binary : binaries) {
            out.writeInt(binary.length);
            out.write(binary);
        }
        out.writeBoolean(needsLink);
        ByteArrayOutputStream file = new ByteArrayOutputStream();
        file.write(key.checksum(contents.toByteArray()));
        contents.writeTo(file);
        return file.toByteArray();
    }
}
