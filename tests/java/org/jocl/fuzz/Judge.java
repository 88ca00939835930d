package org.jocl.fuzz;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.IntSupplier;
import org.jocl.*;

/** Makes calls with the exceptions switch in a random position, and compares each outcome with the model's verdict. */
final class Judge {
    private final SplittableRandom random;
    private long calls;
    private long refused;

    Judge(SplittableRandom random) {
        this.random = random;
    }

    long calls() {
        return calls;
    }

    long refused() {
        return refused;
    }

    /** Returns whether the call succeeded. The description is its name and the arguments that matter. */
    boolean call(Verdict verdict, IntSupplier call, Object... description) {
        boolean exceptions = random.nextBoolean();
        Journal.note(verdict, description);
        setExceptionsEnabled(exceptions);
        Object refusal = null;
        try {
            int status = call.getAsInt();
            if (status != CL_SUCCESS) {
                assertThat(exceptions)
                        .as("status %d was returned with the switch on", status)
                        .isFalse();
                refusal = verdict == Verdict.VALID || random.nextInt(4) == 0
                        ? getLastFailure()
                        : stringFor_errorCode(status);
                assertThat(refusal).as("the last failure").isNotNull();
            }
        } catch (CLException e) {
            assertThat(exceptions).as("%s was thrown with the switch off", e).isTrue();
            refusal = e;
        } catch (ArrayIndexOutOfBoundsException | IllegalArgumentException | NullPointerException e) {
            refusal = e;
        } finally {
            setExceptionsEnabled(true);
        }
        if (verdict == (refusal == null ? Verdict.INVALID : Verdict.VALID)) {
            throw new AssertionError("Call %d %s is %s, but gave %s"
                    .formatted(
                            calls, Arrays.deepToString(description), verdict, refusal == null ? "success" : refusal));
        }
        calls++;
        refused += refusal == null ? 0 : 1;
        return refusal == null;
    }

    /** As {@link #call}, for a function that takes {@code errcode_ret}. Returns its result, or null. */
    <T> T create(Verdict verdict, Function<int[], T> call, Object... description) {
        AtomicReference<T> result = new AtomicReference<>();
        IntSupplier status = () -> {
            int[] code = {99};
            result.set(call.apply(code));
            return code[0];
        };
        return call(verdict, status, description) ? result.get() : null;
    }

    static void assertSame(byte[] actual, byte[] expected, Object subject) {
        int at = Arrays.mismatch(actual, expected);
        if (at >= 0) {
            throw new AssertionError(subject + " differs from the model at byte " + at + " of " + expected.length);
        }
    }
}
