package dev.ochre.testing.suite.samples;

import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.ochre.testing.Fork;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.TestMethodOrder;

/** What {@code SuiteTest} gives the suite to run. No other run includes this package. */
public final class Samples {
    private Samples() {}

    @TestMethodOrder(MethodOrderer.OrderAnnotation.class)
    static class Ending {
        @Test
        @Order(1)
        void before() {}

        @Test
        @Order(2)
        void crashes() throws ReflectiveOperationException {
            Field unsafe = Class.forName("sun.misc.Unsafe").getDeclaredField("theUnsafe");
            unsafe.setAccessible(true);
            unsafe.getType().getMethod("putAddress", long.class, long.class).invoke(unsafe.get(null), 0L, 0L);
        }

        @Test
        @Order(3)
        void exitsAsIfAllWereWell() {
            System.exit(0);
        }

        @Test
        @Order(4)
        void after() {}

        @Test
        @Tag("faulty")
        void isLeftOut() {
            throw new AssertionError();
        }
    }

    static class Hanging {
        @Test
        void waitsForItsFork() {
            Fork.of(Hanging.class).run(System.getProperty("ochre.test.logs"));
        }

        public static void main(String[] folder) throws IOException, InterruptedException {
            Files.writeString(
                    Path.of(folder[0], "pid"),
                    Long.toString(ProcessHandle.current().pid()));
            Thread.currentThread().join();
        }
    }

    static class Skipping {
        @Test
        void assumes() {
            abort("assumed");
        }

        @Test
        @Disabled("disabled")
        void isDisabled() {}

        @TestFactory
        List<DynamicTest> cases() {
            return List.of(dynamicTest("first", () -> {}), dynamicTest("second", () -> abort("dynamic")));
        }
    }

    static class SkippingAll {
        @BeforeAll
        static void setUp() {
            abort("no set-up");
        }

        @Test
        void one() {}

        @Test
        void two() {}
    }
}
