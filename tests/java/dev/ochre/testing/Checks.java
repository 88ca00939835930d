package dev.ochre.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import org.assertj.core.api.AbstractThrowableAssert;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.jocl.CLException;

/** Assertions and inputs that many tests share. */
public final class Checks {
    private Checks() {}

    /** Asserts that the call throws a {@link CLException} with this status. */
    public static AbstractThrowableAssert<?, ?> assertFails(int status, ThrowingCallable call) {
        return assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        CLException.class,
                        failure -> assertThat(failure.getStatus())
                                .as(failure.getMessage())
                                .isEqualTo(status));
    }

    /** The bytes 0, 1, 2 and so on. */
    public static byte[] ramp(int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++) {
            bytes[i] = (byte) i;
        }
        return bytes;
    }

    /** A direct buffer of zeros in the device's byte order. */
    public static ByteBuffer direct(int length) {
        return ByteBuffer.allocateDirect(length).order(ByteOrder.nativeOrder());
    }

    public static ByteBuffer direct(byte[] contents) {
        return direct(contents.length).put(0, contents);
    }

    /** Every byte of the buffer, whatever its position. */
    public static byte[] bytes(ByteBuffer buffer) {
        byte[] bytes = new byte[buffer.limit()];
        buffer.get(0, bytes);
        return bytes;
    }

    /** Sizes or coordinates. */
    public static long[] xyz(long x, long y, long z) {
        return new long[] {x, y, z};
    }
}
