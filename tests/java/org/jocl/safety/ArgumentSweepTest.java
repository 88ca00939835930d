package org.jocl.safety;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.Fork;
import dev.ochre.testing.TestDevice;
import java.lang.reflect.Method;
import java.lang.reflect.Parameter;
import java.time.Duration;
import java.util.Set;
import org.jocl.*;
import org.junit.jupiter.api.Test;
import org.opentest4j.TestAbortedException;

/** Takes a valid call of every function, and gets each argument wrong in every way that its type allows. */
class ArgumentSweepTest {
    private static final Set<Class<?>> JOCL_EXCEPTIONS = Set.of(
            NullPointerException.class,
            ArrayIndexOutOfBoundsException.class,
            IllegalArgumentException.class,
            UnsupportedOperationException.class);

    @Test
    void noSingleBadArgumentDoesHarm() {
        Fork.Result result = Fork.of(ArgumentSweepTest.class)
                .timeout(Duration.ofMinutes(20))
                .run()
                .succeeded();

        assertThat(result.stdout().lines().filter(line -> line.startsWith("!"))).isEmpty();
        assertThat(result.stdout()).contains("clWaitForEvents: event_list");
    }

    /** Prints each case before it runs, so the last line names a crash. An argument gives the case to start from. */
    public static void main(String[] arguments) {
        int first = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 0;
        int count = 0;
        try (TestDevice keepsCompilerLoaded = TestDevice.open()) {
            keepsCompilerLoaded.program(Scene.SOURCE);
            for (Method function : Call.functions()) {
                try (Scene scene = new Scene()) {
                    Parameter[] parameters = function.getParameters();
                    for (int index = 0; index < parameters.length; index++) {
                        for (BadArguments.Mistake mistake : BadArguments.of(parameters[index], scene)) {
                            if (count++ >= first) {
                                String name = "%d %s: %s %s"
                                        .formatted(
                                                count, function.getName(), parameters[index].getName(), mistake.name());
                                System.out.println(name);
                                attempt(name, scene, function, index, mistake);
                            }
                        }
                    }
                }
            }
        }
    }

    /** Drivers end the process on some queries that they know but do not implement. */
    private static void askEverything(Call query) {
        for (int name = CL_PLATFORM_PROFILE; name <= CL_COMMAND_BUFFER_CONTEXT_KHR; name++) {
            Throwable thrown =
                    query.with(query.indexOf("param_name"), name).make(false).thrown();
            assertThat(thrown).as("query %#x", name).isNull();
        }
    }

    private static void attempt(String name, Scene scene, Method function, int index, BadArguments.Mistake mistake) {
        Call call;
        try {
            Call valid = SampleCalls.of(function, scene);
            call = valid.with(index, mistake.change().apply(valid.arguments()[index]));
        } catch (TestAbortedException | CLException cannotBeSetUp) {
            System.out.println("  skipped: " + cannotBeSetUp.getMessage());
            return;
        }
        // With the switch on, the diagnosis of each failure runs too.
        Call.Outcome outcome = call.make(true);
        Throwable thrown = outcome.thrown();
        if (thrown == null && mistake.certain()) {
            System.out.println("! " + name + " was accepted");
        } else if (thrown != null && !(thrown instanceof CLException) && !JOCL_EXCEPTIONS.contains(thrown.getClass())) {
            System.out.println("! " + name + " threw " + thrown);
        }
        if (index == 0
                && !(thrown instanceof UnsupportedOperationException)
                && !mistake.certain()
                && call.indexOf("param_name") >= 0) {
            askEverything(call);
        }
        if (outcome.result() instanceof NativePointerObject made && !(made instanceof Pointer)) {
            scene.device.own(made);
        }
        scene.verify();
    }
}
