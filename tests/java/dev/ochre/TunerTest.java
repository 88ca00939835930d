package dev.ochre;

import static dev.ochre.ElementType.INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.ochre.error.InvalidWorkGroupSizeException;
import dev.ochre.error.MisalignedSubBufferOffsetException;
import dev.ochre.error.ProgramFailureException;
import dev.ochre.testing.Fork;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TunerTest extends WithContext {
    /** It appends, so a run that did not start from the user's data would write outside the list. */
    private static final Source APPEND = Source.of("""
        kernel void append(global int* count, global int* list, int n) {
            float root = n;
            for (int spin = 0; spin < SPINS; spin++) root = native_sqrt(root + 2);
            if (get_global_id(0) < n && root > 0) list[atomic_inc(count)] = VALUE;
        }\
        """).define("SPINS", 0).define("VALUE", 1);

    private static final int TOO_MANY = 1 << 20;

    @TempDir
    Path folder;

    private Tuner.Choice fastest(Tuner tuner) {
        return tuner.fastest(context.buffer(INT, 1), context.buffer(INT, 5), 5);
    }

    @Test
    void variantThatDoesFarLessWinsAndTheDataIsLeftAlone() {
        DeviceBuffer<int[]> count = context.buffer(new int[] {1});
        DeviceBuffer<int[]> list = context.buffer(INT, 3);
        Tuner tuner = context.build(APPEND).kernel("append").over(2).tuner();

        Tuner.Choice best =
                tuner.define("SPINS", 50_000, 1, 60_000).define("VALUE", 7).fastest(count, list, 2);

        assertThat(best.defines()).isEqualTo(Map.of("SPINS", 1, "VALUE", 7));
        assertThat(count.read()).containsExactly(1);
        assertThat(list.read()).containsOnly(0);
        best.launch().run(count, list, 2);
        assertThat(list.read()).containsExactly(0, 7, 7);
    }

    @Test
    void variantsThatCannotRunArePassedOver() {
        Tuner tuner = context.build(APPEND).kernel("append").covering(5).tuner();

        Tuner.Choice best = fastest(tuner.local(TOO_MANY).local(4).define("VALUE", "not code", 2));

        assertThat(best.toString()).contains("over [8] in groups of [4]").endsWith("{VALUE=2}");
        assertThatThrownBy(() -> fastest(tuner.local(TOO_MANY).define("VALUE", "not code", 2)))
                .isInstanceOf(ProgramFailureException.class)
                .satisfies(failure -> assertThat(failure.getSuppressed()).hasSize(1));
    }

    @Test
    void sliceThatALaunchRefusesIsRefused() {
        Tuner tuner = context.build(SET).kernel("set").over(4).tuner();

        assertThatThrownBy(() -> tuner.fastest(context.buffer(INT, 5).slice(1, 4), 1))
                .isInstanceOf(MisalignedSubBufferOffsetException.class);
    }

    @Test
    void choiceIsRememberedForTheSameQuestionAlone() {
        ProgramCache cache = ProgramCache.at(folder.resolve("cache"), 1 << 26);
        Kernel kernel = context.build(APPEND, cache).kernel("append");
        Tuner.Choice first =
                fastest(kernel.covering(5).tuner().local(TOO_MANY).local(2).local(4));

        Launch again = context.build(APPEND, cache).kernel("append").covering(5);
        Tuner.Choice second = fastest(again.tuner().local(TOO_MANY).local(2).local(4));

        assertThat(first.isRemembered()).isFalse();
        assertThat(second.isRemembered()).isTrue();
        assertThat(second).hasToString(first.toString());
        Kernel changed = context.build(APPEND.define("VALUE", 2), cache).kernel("append");
        assertThat(new Tuner[] {
                    again.tuner().local(2).local(4),
                    kernel.covering(6).tuner().local(TOO_MANY).local(2).local(4),
                    changed.covering(5).tuner().local(TOO_MANY).local(2).local(4)
                })
                .noneMatch(other -> fastest(other).isRemembered());
    }

    @Test
    void choiceBelongsToTheCodeThatWasTimed() throws IOException {
        ProgramCache cache = ProgramCache.at(folder.resolve("cache"), 1 << 26);
        Path file = Files.writeString(folder.resolve("set.cl"), SET);
        Kernel old = context.build(Source.file(file), cache).kernel("set");
        Files.writeString(file, SET.replace("void", "__attribute__((reqd_work_group_size(2, 1, 1))) void"));
        DeviceBuffer<int[]> out = context.buffer(INT, 4);
        Function<Kernel, Tuner.Choice> tune =
                set -> set.over(4).tuner().local(4).fastest(out, 1);

        assertThat(tune.apply(old).isRemembered()).isFalse();
        Kernel edited = context.build(Source.file(file), cache).kernel("set");
        assertThatThrownBy(() -> tune.apply(edited)).isInstanceOf(InvalidWorkGroupSizeException.class);
        Files.delete(file);
        assertThat(tune.apply(old).isRemembered()).isTrue();
    }

    @Test
    void choiceOfACheckedRunServesNoOther() {
        Function<Boolean, String> isRemembered = isChecked -> Fork.of(TuneCached.class)
                .property("ochre.check", isChecked)
                .run(folder.resolve("cache").toString())
                .succeeded()
                .stdout()
                .strip();

        assertThat(Stream.of(true, false, false).map(isRemembered)).containsExactly("false", "false", "true");
    }

    static final class TuneCached {
        public static void main(String[] args) {
            try (Context context = Context.create()) {
                Kernel set = context.build(Source.of(SET), ProgramCache.at(Path.of(args[0]), 1 << 26))
                        .kernel("set");
                System.out.println(
                        set.over(4).tuner().fastest(context.buffer(INT, 4), 1).isRemembered());
            }
        }
    }

    @Test
    void argumentsThatCannotBeCopiedAreRefusedAlsoOnceTheChoiceIsRemembered() {
        ProgramCache cache = ProgramCache.at(folder.resolve("cache"), 1 << 26);
        Tuner tuner = context.build(Source.of(SET), cache).kernel("set").over(4).tuner();
        DeviceBuffer<int[]> out = context.buffer(INT, 4);

        assertThatIllegalArgumentException().isThrownBy(tuner::fastest).withMessageEndingWith("all the arguments");
        tuner.fastest(out, 1);
        assertThatIllegalArgumentException().isThrownBy(() -> tuner.fastest(out.handle(), 1));
    }

    @Test
    @SuppressWarnings("NullAway") // It is how Java passes fastest(null).
    void loneNullIsOneArgument() {
        Launch launch = context.build("kernel void maybe(global int* out) { if (out) *out = 1; }")
                .kernel("maybe")
                .over(2);

        assertThat(launch.tuner().local(2).fastest((Object[]) null).toString()).contains("in groups of [2]");
    }

    @Test
    void wrappedKernelKeepsItsArgumentsAndTakesNoMacros() {
        Kernel set = Kernel.wrap(context, context.build(SET).kernel("set").handle());
        DeviceBuffer<int[]> out = context.buffer(INT, 4);
        set.over(0).run(out, 3);
        Tuner tuner = set.over(4).tuner().local(2).local(4);

        tuner.fastest(context.buffer(INT, 4), 9).launch().run();

        assertThat(out.read()).containsOnly(3);
        assertThatIllegalStateException().isThrownBy(() -> tuner.define("A", 1));
        assertThatIllegalArgumentException().isThrownBy(() -> tuner.fastest(out.handle(), 1));
        assertThatIllegalArgumentException().isThrownBy(() -> tuner.fastest(out, Kernel.KEEP));
        assertThatIllegalArgumentException().isThrownBy(() -> tuner.local(2, 2));
    }

    @Test
    void imageIsLeftAlone() {
        device.assumeImages();
        DeviceImage<byte[]> image = context.image(ImageFormat.RGBA8, 2, 2);
        image.write(new byte[16]);
        Kernel paint = context.build("""
            kernel void paint(write_only image2d_t out) {
                write_imagef(out, (int2) (get_global_id(0), get_global_id(1)), (float4) (1));
            }\
            """).kernel("paint");

        Tuner.Choice best = paint.over(2, 2).tuner().local(1, 2).local(2, 1).fastest(image);

        assertThat(image.read()).containsOnly(0);
        best.launch().run(image);
        assertThat(image.read()).containsOnly(-1);
    }

    @Test
    void tooManyVariantsAreRefused() {
        Object[] values = IntStream.range(0, 100).boxed().toArray();
        Tuner tuner = context.build(APPEND).kernel("append").over(1).tuner().define("SPINS", values);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> tuner.define("VALUE", values))
                .withMessageContaining("4096 variants at most, not 10000");
    }
}
