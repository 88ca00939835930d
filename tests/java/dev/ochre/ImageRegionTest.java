package dev.ochre;

import static dev.ochre.ElementType.BYTE;
import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.jocl.CL.CL_RGBA;
import static org.jocl.CL.CL_SIGNED_INT32;

import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ImageRegionTest extends WithContext {
    private static final ImageFormat<int[]> INTS = new ImageFormat<>(CL_RGBA, CL_SIGNED_INT32, INT);
    private static final int WIDTH = 7;
    private static final int HEIGHT = 5;

    private final Random random = new Random(14);

    private record Box(int x, int y, int z, int width, int height, int depth) {
        DeviceImage<int[]> of(DeviceImage<int[]> image) {
            return image.region(x, y, z, width, height, depth);
        }

        /** Where each of its channels is in the array of the whole image. */
        int[] indices() {
            return IntStream.range(0, 4 * width * height * depth)
                    .map(i -> {
                        int row = i / 4 / width;
                        return 4 * (((z + row / height) * HEIGHT + y + row % height) * WIDTH + x) + i % (4 * width);
                    })
                    .toArray();
        }
    }

    @BeforeEach
    void needsImages() {
        device.assumeImages();
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 4})
    void randomOperationsAgreeWithAnArray(int depth) {
        DeviceImage<int[]> image = newImage(context, depth);
        int[] model = range(0, (int) image.length());
        image.write(model);
        try (Context other = Context.create(context.device())) {
            for (int round = 0; round < 70; round++) {
                Box box = somewhere(
                        random.nextInt(1, WIDTH), random.nextInt(1, HEIGHT), 1 + random.nextInt(depth), depth);
                int[] indices = box.indices();
                int[] values = random.ints(indices.length).toArray();
                DeviceImage<int[]> region = box.of(image);
                DeviceImage<int[]> elsewhere = somewhere(box.width, box.height, box.depth, depth)
                        .of(newImage(round % 2 == 0 ? context : other, depth));
                DeviceBuffer<int[]> slice =
                        context.buffer(INT, values.length + 8).slice(4, values.length);

                switch (round % 5) {
                    case 0 -> region.write(values);
                    case 1 -> region.writeAsync(values);
                    case 2 -> {
                        Arrays.setAll(values, i -> values[i % 4]);
                        region.fill(Arrays.copyOf(values, 4));
                    }
                    case 3 -> {
                        elsewhere.write(values);
                        elsewhere.copyTo(region);
                    }
                    default -> {
                        slice.write(values);
                        slice.copyTo(region);
                    }
                }

                IntStream.range(0, indices.length).forEach(i -> model[indices[i]] = values[i]);
                assertThat(image.read()).as("round %d, %s", round, box).isEqualTo(model);
                assertThat(region.read()).isEqualTo(values);
                slice.fill(0);
                assertThat(slice.readAsync(context.queue().copyAsync(region, slice))
                                .get())
                        .isEqualTo(values);
            }
        }
    }

    private static DeviceImage<int[]> newImage(Context owner, int depth) {
        return depth == 1 ? owner.image(INTS, WIDTH, HEIGHT) : owner.image(INTS, WIDTH, HEIGHT, depth);
    }

    private Box somewhere(int width, int height, int depth, int planes) {
        return new Box(
                random.nextInt(WIDTH - width + 1),
                random.nextInt(HEIGHT - height + 1),
                random.nextInt(planes - depth + 1),
                width,
                height,
                depth);
    }

    @Test
    void sliceAtAnyOffsetIsCopiedToAndFromAnImage() {
        DeviceBuffer<int[]> buffer = context.buffer(range(0, 11));
        DeviceImage<int[]> image = context.image(INTS, 1, 1);

        buffer.slice(1, 4).copyTo(image);
        image.copyTo(buffer.slice(6, 4));

        assertThat(buffer.read()).containsExactly(0, 1, 2, 3, 4, 5, 1, 2, 3, 4, 10);
    }

    @Test
    void regionsNestAndGiveSinglePixels() {
        DeviceImage<byte[]> image = context.image(ImageFormat.RGBA8, 4, 4);
        image.fill(255);

        image.region(1, 1, 3, 3).region(1, 0, 2, 2).set(1, 1, new byte[] {1, 2, 3, 4});
        image.region(0, 0, 1, 4).copyTo(image.region(1, 0, 1, 4));
        image.region(4, 4, 0, 0).fill(0);

        assertThat(image.get(3, 2)).containsExactly(1, 2, 3, 4);
        assertThat(image.get(2, 3)).containsExactly(-1, -1, -1, -1);
        assertThat(image.region(4, 0, 0, 4).read()).isEmpty();
    }

    @Test
    void imageLargerThanOneBandIsFilled() {
        DeviceImage<byte[]> image = context.image(ImageFormat.RGBA8, 1500, 1500);

        image.fill(new byte[] {1, 1, 1, 1});

        byte[] expected = new byte[(int) image.length()];
        Arrays.fill(expected, (byte) 1);
        assertThat(Arrays.mismatch(image.read(), expected)).isEqualTo(-1);
    }

    @Test
    void whatDoesNotFitIsRefused() {
        DeviceImage<byte[]> image = context.image(ImageFormat.RGBA8, 4, 2);
        DeviceImage<byte[]> region = image.region(1, 0, 2, 2);

        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> region.region(1, 0, 2, 1))
                .withMessageStartingWith("2x1x1 pixels at (1, 0, 0) are not within region 2x2");
        assertThatIndexOutOfBoundsException().isThrownBy(() -> image.region(1, 0, Integer.MAX_VALUE, 1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> image.get(0, -1));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> image.fill(new byte[3]))
                .withMessageEndingWith("has 4 elements, but was given 3");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> image.copyTo(context.image(ImageFormat.RGBA8, 2, 4)))
                .withMessageStartingWith("cannot copy image 4x2");
        assertThatIllegalArgumentException().isThrownBy(() -> region.copyTo(context.buffer(BYTE, 17)));
        assertThatIllegalStateException().isThrownBy(region::handle).withMessageContaining("has no handle");
        Launch launch = context.build("kernel void f(read_only image2d_t in) {}")
                .kernel("f")
                .over(1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> launch.run(region))
                .withMessageContaining("a kernel cannot take a region 2x2");
        image.close();
        assertThatIllegalStateException().isThrownBy(region::read);
    }
}
