package dev.ochre;

import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.CHAR;
import static dev.ochre.ElementType.DOUBLE;
import static dev.ochre.ElementType.FLOAT;
import static dev.ochre.ElementType.FLOAT3;
import static dev.ochre.ElementType.HALF;
import static dev.ochre.ElementType.INT;
import static dev.ochre.ElementType.LONG;
import static dev.ochre.ElementType.SHORT;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.ByteOrder.nativeOrder;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.io.IOException;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.CharBuffer;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class NioTransferTest extends WithContext {
    private static final ByteOrder OTHER_ORDER = nativeOrder() == BIG_ENDIAN ? LITTLE_ENDIAN : BIG_ENDIAN;

    private static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(nativeOrder());
    }

    /** The lengths are on both sides of the sizes at which the core changes its way. */
    @ParameterizedTest
    @ValueSource(ints = {0, 3, 10_000, 600_000})
    void everyKindOfBufferMovesFromItsPositionToItsLimit(int length) {
        int room = length + 4;
        List<IntBuffer> kinds = List.of(
                IntBuffer.allocate(room),
                IntBuffer.allocate(room + 5).position(5).slice(),
                ByteBuffer.allocate(4 * room).order(nativeOrder()).asIntBuffer(),
                ByteBuffer.allocate(4 * room).order(OTHER_ORDER).asIntBuffer(),
                direct(4 * room).asIntBuffer(),
                direct(4 * room + 1).position(1).asIntBuffer(),
                direct(4 * room).order(OTHER_ORDER).asIntBuffer());
        for (IntBuffer host : kinds) {
            host.put(0, range(0, room)).position(2).limit(2 + length);

            assertThat(context.buffer(INT, host).read()).isEqualTo(range(2, 2 + length));
            DeviceBuffer<int[]> buffer = context.buffer(INT, length);
            buffer.write(host.asReadOnlyBuffer());
            assertThat(buffer.read()).isEqualTo(range(2, 2 + length));
            context.buffer(range(-length, 0)).readInto(host);

            assertThat(List.of(host.position(), host.limit())).containsExactly(2, 2 + length);
            int[] expected = range(0, room);
            Arrays.setAll(expected, i -> i >= 2 && i < 2 + length ? i - 2 - length : i);
            int[] found = new int[room];
            host.clear().get(found);
            assertThat(found).as("%s", host).isEqualTo(expected);
        }
    }

    @Test
    void everyPrimitiveIsCopiedOrSwapped() {
        assertMoves(BYTE, new byte[] {1, 2}, ByteBuffer::wrap, bytes -> bytes);
        assertMoves(SHORT, new short[] {1, 2}, ShortBuffer::wrap, ByteBuffer::asShortBuffer);
        assertMoves(CHAR, new char[] {1, 2}, CharBuffer::wrap, ByteBuffer::asCharBuffer);
        assertMoves(LONG, new long[] {1, 2}, LongBuffer::wrap, ByteBuffer::asLongBuffer);
        assertMoves(FLOAT, new float[] {1, 2}, FloatBuffer::wrap, ByteBuffer::asFloatBuffer);
        assertMoves(DOUBLE, new double[] {1, 2}, DoubleBuffer::wrap, ByteBuffer::asDoubleBuffer);
        assertThat(context.buffer(CHAR, CharBuffer.wrap("text", 1, 3)).read()).containsExactly('e', 'x');
    }

    private <A> void assertMoves(
            ElementType<A> type, A values, Function<A, Buffer> wrap, Function<ByteBuffer, Buffer> view) {
        for (ByteOrder order : List.of(BIG_ENDIAN, LITTLE_ENDIAN)) {
            Buffer host = view.apply(direct(2 * type.bytes()).order(order));

            context.buffer(type, wrap.apply(values)).readInto(host);

            assertThat(host).isEqualTo(wrap.apply(values));
            assertThat(context.buffer(type, host).read()).isEqualTo(values);
        }
    }

    @Test
    void elementsAreAsTheDeviceStoresThem() {
        record Tagged(byte tag, int value) {}
        ByteBuffer struct = direct(8).put(0, (byte) 1).putInt(4, 3);

        assertThat(context.buffer(ElementType.of(Tagged.class), struct).get(0)).isEqualTo(new Tagged((byte) 1, 3));
        assertThat(context.buffer(FLOAT3, FloatBuffer.wrap(new float[] {1, 2, 3, 9}))
                        .read())
                .containsExactly(1, 2, 3);
        assertThat(context.buffer(HALF, ShortBuffer.wrap(new short[] {0x3c00})).read())
                .containsExactly(1);
    }

    @Test
    void mappedFilesAreReadAndWritten(@TempDir Path folder) throws IOException {
        byte[] contents = new byte[3 << 20];
        new Random(14).nextBytes(contents);
        Path copy = Files.createFile(folder.resolve("copy"));

        try (FileChannel in = FileChannel.open(Files.write(folder.resolve("original"), contents));
                FileChannel out = FileChannel.open(copy, READ, WRITE)) {
            context.buffer(BYTE, in.map(FileChannel.MapMode.READ_ONLY, 0, contents.length))
                    .readInto(out.map(FileChannel.MapMode.READ_WRITE, 0, contents.length));
        }

        assertThat(Files.readAllBytes(copy)).isEqualTo(contents);
    }

    @Test
    void imagesAreMadeWrittenAndRead() {
        device.assumeImages();
        ByteBuffer pixels = ByteBuffer.wrap(new byte[] {1, 2, 3, 4, 5, 6, 7, 8});
        DeviceImage<byte[]> image = context.image(ImageFormat.RGBA8, 2, 1, HostMemory.of(pixels));
        ByteBuffer read = ByteBuffer.allocateDirect(8);

        image.region(0, 0, 1, 1).write(pixels.slice(4, 4));
        image.readInto(read);

        assertThat(read).isEqualTo(ByteBuffer.wrap(new byte[] {5, 6, 7, 8, 5, 6, 7, 8}));
        assertThat(context.image(ImageFormat.RGBA8, 1, 1, 2, HostMemory.of(pixels))
                        .read())
                .isEqualTo(pixels.array());
    }

    @Test
    void imageOfADirectBufferTakesExactlyItsPixels() {
        device.assumeImages();
        HostMemory pixels = HostMemory.of(direct(8).put(0, new byte[] {1, 2, 3, 4, 5, 6, 7, 8}));

        assertThat(context.image(ImageFormat.RGBA8, 1, 2, pixels).read()).containsExactly(1, 2, 3, 4, 5, 6, 7, 8);
        assertThatIllegalArgumentException().isThrownBy(() -> context.image(ImageFormat.RGBA8, 1, 1, pixels));
        assertThatIllegalArgumentException().isThrownBy(() -> context.image(ImageFormat.RGBA8, 3, 1, pixels));
    }

    @Test
    void imageOfAHeapBufferTakesExactlyItsPixels() {
        device.assumeImages();
        byte[] array = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14};
        HostMemory pixels = HostMemory.of(ByteBuffer.wrap(array, 1, 9).slice().position(1));

        assertThat(context.image(ImageFormat.RGBA8, 1, 2, pixels).read()).containsExactly(3, 4, 5, 6, 7, 8, 9, 10);
        for (int width : new int[] {1, 3, 4}) {
            assertThatIllegalArgumentException().isThrownBy(() -> context.image(ImageFormat.RGBA8, width, 1, pixels));
        }
    }

    @Test
    void blockingWriteSendsWhatAPendingReadFetches() {
        IntBuffer host = direct(8).asIntBuffer();
        DeviceBuffer<int[]> target = context.buffer(INT, 2);

        context.queue().readIntoAsync(context.buffer(new int[] {4, 5}), HostMemory.of(host));
        target.write(host);

        assertThat(target.read()).containsExactly(4, 5);
    }

    @Test
    void asynchronousTransfersUseTheMemoryItself() {
        IntBuffer source = direct(8).asIntBuffer();
        IntBuffer target = direct(8).asIntBuffer();
        DeviceBuffer<int[]> buffer = context.buffer(INT, 2);
        UserEvent gate = gate();

        context.queue().writeAsync(buffer, HostMemory.of(source.put(0, 6)), gate);
        Event read = context.queue().readIntoAsync(buffer, HostMemory.of(target));
        assertThat(target.get(0)).isZero();
        gate.complete();
        read.await();

        assertThat(target).isEqualTo(IntBuffer.wrap(new int[] {6, 0}));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void closingAMappingDoesNotTakeItsViewFromAPendingTransfer(boolean isOfAnotherContext) {
        int[] values = new Random(14).ints(1 << 18).toArray();
        DeviceBuffer<int[]> source = context.buffer(values);
        UserEvent gate = gate();
        try (Context other = Context.create(context.device())) {
            Context owner = isOfAnotherContext ? other : context;
            DeviceBuffer<int[]> target = owner.buffer(INT, values.length + 1);
            try (HostBuffer<int[]> mapped = target.map()) {
                context.newQueue()
                        .readIntoAsync(source, HostMemory.of(mapped.ints().position(1)), gate);
            }
            PendingRead<int[]> read = target.slice(1, values.length).readAsync();
            assertThat(read.isDone()).isFalse();
            gate.complete();

            assertThat(read.get()).isEqualTo(values);
        }
    }

    @Test
    void memoryThatDoesNotFitIsRefused() {
        DeviceBuffer<int[]> buffer = context.buffer(new int[] {1, 2});

        assertThatIllegalArgumentException()
                .isThrownBy(() -> buffer.write(direct(8).order(OTHER_ORDER)))
                .withMessageStartingWith("the ByteBuffer is " + OTHER_ORDER);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> buffer.write(FloatBuffer.allocate(2)))
                .withMessageStartingWith("an NIO buffer of floats cannot hold ints");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> buffer.write(IntBuffer.allocate(2).put(1).put(2)))
                .withMessage("buffer int[2] has 2 elements, but was given 0");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> context.buffer(INT, direct(7)))
                .withMessage("7 bytes are not a whole number of ints");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> buffer.readInto(IntBuffer.allocate(2).asReadOnlyBuffer()))
                .withMessageEndingWith("into read-only memory");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> context.queue().writeAsync(buffer, HostMemory.of(IntBuffer.allocate(2))))
                .withMessageEndingWith("use a blocking transfer for this one");
        assertThat(buffer.read()).containsExactly(1, 2);
    }

    @Test
    void viewOfAMappingThatHasBeenClosedIsRefused() {
        DeviceBuffer<int[]> buffer = context.buffer(INT, 2);
        HostMemory stale;
        try (HostBuffer<int[]> mapped = context.buffer(new int[] {1, 2}).map()) {
            stale = HostMemory.of(mapped.ints());
            buffer.write(stale);
        }

        assertThatIllegalStateException()
                .isThrownBy(() -> buffer.readInto(stale))
                .withMessageContaining("limit");
        assertThat(buffer.read()).containsExactly(1, 2);
    }
}
