package org.jocl.diagnosis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.junit.jupiter.api.Assumptions.assumeTrue;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.ochre.error.Status;
import dev.ochre.testing.TestDevice;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jocl.CLException;
import org.jocl.cl_image_format;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.extension.DynamicTestInvocationContext;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Tests that each make one mistake on a real driver, and expect the message's cause. In a cause, … is any text. */
abstract class Mistakes {
    static final long UNKNOWN_BIT = 1L << 45;
    static final int UNKNOWN_KEY = 0x7777;

    @RegisterExtension
    final TestDevice device = new TestDevice();

    /** Lists of expected skips go by these names, so no two of a class may be the same. */
    @RegisterExtension
    static final InvocationInterceptor UNIQUE_NAMES = new InvocationInterceptor() {
        @Override
        public void interceptDynamicTest(
                Invocation<Void> test, DynamicTestInvocationContext unused, ExtensionContext context) throws Throwable {
            ExtensionContext factory = context.getParent().orElseThrow();
            ExtensionContext.Store names =
                    factory.getParent().orElseThrow().getStore(ExtensionContext.Namespace.create(Mistakes.class));
            assertThat(names.get(context.getDisplayName()))
                    .as("an earlier test of this name; use in(...)")
                    .isNull();
            names.put(context.getDisplayName(), factory.getDisplayName());
            test.proceed();
        }
    };

    /** Tells apart tests that have one cause. */
    static DynamicTest in(String function, DynamicTest test) {
        return dynamicTest(function + ": " + test.getDisplayName(), test.getExecutable());
    }

    /** A mistake that Ochre stops itself, so that the status is the same on every driver. */
    static DynamicTest refused(int status, String cause, Runnable mistake) {
        return dynamicTest(cause, () -> {
            CLException failure = catchThrowableOfType(CLException.class, mistake::run);

            assertThat(failure).as("the failure").isNotNull();
            assertCause(failure, cause);
            assertThat(failure).isExactlyInstanceOf(Status.of(status).exceptionType());
        });
    }

    /** A mistake that the driver rejects, with a status of its choice. It is skipped where the driver lets it pass. */
    DynamicTest rejected(String cause, Runnable mistake) {
        return dynamicTest(cause, () -> {
            CLException failure = catchThrowableOfType(CLException.class, mistake::run);

            assumeTrue(failure != null, () -> device.driver() + " lacks a check for this mistake");
            assertCause(failure, cause);
        });
    }

    private static void assertCause(CLException failure, String cause) {
        String start = "clSVMAlloc".equals(failure.getFunction())
                ? "Could not allocate SVM pointer"
                : Status.of(failure.getStatus()).name() + " in " + failure.getFunction();
        String pattern = Arrays.stream((start + ": " + cause).split("…", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining(".*"));
        assertThat(Pattern.matches(pattern, failure.getMessage()))
                .withFailMessage("Expected the cause <%s>, but got <%s>", cause, failure.getMessage())
                .isTrue();
    }

    /** A property list of keys and values. */
    static <T> T with(T list, Adder<T> add, long... words) {
        for (int index = 0; index < words.length; index += 2) {
            add.add(list, words[index], words[index + 1]);
        }
        return list;
    }

    interface Adder<T> {
        void add(T list, long key, long value);
    }

    static cl_image_format format(int order, int type) {
        cl_image_format format = new cl_image_format();
        format.image_channel_order = order;
        format.image_channel_data_type = type;
        return format;
    }
}
