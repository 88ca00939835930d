package dev.ochre;

import static org.assertj.core.api.Assertions.assertThat;

import dev.ochre.testing.Fork;
import java.io.OutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

/** What the manual says of a kernel's {@code printf}. */
class PrintfTest {
    @Test
    void goesToTheOutputOfTheProcessWhateverSystemOutIs() {
        String output = Fork.of(Prints.class).run().succeeded().stdout();

        assertThat(output.lines()).containsSubsequence("before", "kernel 7");
    }

    static final class Prints {
        public static void main(String[] args) {
            PrintStream original = System.out;
            System.setOut(new PrintStream(OutputStream.nullOutputStream()));
            try (Context context = Context.create()) {
                Kernel say = context.build("kernel void say(int n) { printf(\"kernel %d\\n\", n); }")
                        .kernel("say");
                original.println("before");
                say.over(1).run(7);
                context.queue().finish();
            }
        }
    }
}
