package dev.ochre;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Objects;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Asynchronous transfers that are large enough to be copied on several threads, against the blocking ones. */
class LargeCopyTest extends WithContext {
    private static final int BYTES = (5 << 20) + 48;

    static Stream<ElementType<?>> types() {
        return Stream.of(
                ElementType.BYTE,
                ElementType.SHORT,
                ElementType.INT.vector(4),
                ElementType.LONG,
                ElementType.FLOAT.vector(3),
                ElementType.DOUBLE,
                ElementType.HALF);
    }

    @ParameterizedTest
    @MethodSource("types")
    <A> void arriveWhole(ElementType<A> type) {
        byte[] noise = new byte[BYTES];
        new Random(1).nextBytes(noise);
        DeviceBuffer<A> source = context.buffer(type, ByteBuffer.wrap(noise).order(ByteOrder.nativeOrder()));
        DeviceBuffer<A> target = context.buffer(type, source.length());
        A expected = source.read();

        target.writeAsync(expected).await();

        assertThat(Objects.deepEquals(target.read(), expected)).isTrue();
        assertThat(Objects.deepEquals(source.readAsync().get(), expected)).isTrue();
        try (HostBuffer<A> mapped = source.map(HostBuffer.Access.READ)) {
            assertThat(Objects.deepEquals(mapped.read(), expected)).isTrue();
        }
    }
}
