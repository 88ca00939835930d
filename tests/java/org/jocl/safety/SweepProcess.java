package org.jocl.safety;

import static org.assertj.core.api.Assertions.assertThat;
import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.io.IOException;
import java.io.Writer;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jocl.*;
import org.jocl.safety.Sweep.Library;
import org.jocl.safety.Sweep.Result;
import org.jocl.safety.Sweep.Verdict;
import org.opentest4j.TestAbortedException;

/** The forked side of a {@link Sweep}. It reports a line for each case, so the first case without one has crashed. */
final class SweepProcess {
    static final String READY = "ready to sweep";
    static final int HUNG = 99;

    private static final int SECONDS_FOR_A_CASE = 60;
    private static final Set<Class<?>> JOCL_EXCEPTIONS = Set.of(
            NullPointerException.class,
            ArrayIndexOutOfBoundsException.class,
            IllegalArgumentException.class,
            UnsupportedOperationException.class);

    private final Map<String, Method> functions = Case.functions();
    private final Semaphore progress = new Semaphore(0);
    private final Library library;

    private SweepProcess(Library library) {
        this.library = library;
    }

    /** Takes the library, the file of cases and the file to report in. With no arguments, lists the functions. */
    public static void main(String[] arguments) throws IOException {
        if (arguments.length == 0) {
            Case.functions().keySet().forEach(System.out::println);
            return;
        }
        SweepProcess process = new SweepProcess(Library.valueOf(arguments[0]));
        List<Case> cases = Files.readAllLines(Path.of(arguments[1])).stream()
                .map(Case::fromLine)
                .toList();
        assertThat(process.functions.containsKey("clCloneKernel")).isEqualTo(process.library == Library.OCHRE);
        TestDevice shared = TestDevice.open();
        shared.program(Scene.SOURCE);
        System.out.println(READY);

        Thread watchdog = new Thread(process::haltWhenStuck);
        watchdog.setDaemon(true);
        watchdog.start();
        try (Writer report = Files.newBufferedWriter(Path.of(arguments[2]))) {
            process.run(cases, shared, report);
        }
    }

    private void haltWhenStuck() {
        try {
            while (progress.tryAcquire(SECONDS_FOR_A_CASE, TimeUnit.SECONDS)) {
                progress.drainPermits();
            }
            Runtime.getRuntime().halt(HUNG);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run(List<Case> cases, TestDevice shared, Writer report) throws IOException {
        Scene scene = new Scene(shared.inSameContext());
        for (int index = 0; index < cases.size(); index++) {
            Case current = cases.get(index);
            Result result = attempt(current, scene);
            if (index + 1 == cases.size() || !cases.get(index + 1).function().equals(current.function())) {
                // Closing releases some objects a second time, which JOCL does not survive.
                if (library == Library.OCHRE) {
                    scene.close();
                }
                scene = new Scene(shared.inSameContext());
            }
            report.write(result.verdict() + "\t" + result.detail().replaceAll("[^ -~]+", " ") + "\n");
            report.flush();
            progress.release();
        }
    }

    private Result attempt(Case it, Scene scene) {
        Method function = functions.get(it.function());
        BadArguments.Mistake mistake = BadArguments.of(function, it.index(), it.parameter(), scene).stream()
                .filter(candidate -> candidate.name().equals(it.mistake()))
                .findFirst()
                .orElseThrow();
        Call call;
        try {
            Call valid = SampleCalls.of(function, scene);
            call = valid.with(it.index(), mistake.change().apply(valid.arguments()[it.index()]));
        } catch (TestAbortedException missing) {
            // Only TestDevice's assumptions throw this, and they name the capability.
            return new Result(it, Verdict.SKIPPED, missing.getMessage().replace("Assumption failed: ", ""));
        } catch (RuntimeException | AssertionError failure) {
            return new Result(it, Verdict.NOT_SET_UP, failure.toString());
        }
        // With the switch on, the diagnosis of each failure runs too.
        Call.Outcome outcome = call.make(true);
        Throwable thrown = outcome.thrown();
        if (library == Library.JOCL) {
            // A command that crashes when it runs has not succeeded.
            setExceptionsEnabled(false);
            clFinish(scene.device.queue());
            setExceptionsEnabled(true);
        } else {
            try {
                assertHarmless(it, mistake, call, outcome, scene);
            } catch (RuntimeException | AssertionError harm) {
                return new Result(it, Verdict.HARMFUL, harm.toString());
            }
        }
        return thrown == null
                ? new Result(it, Verdict.ACCEPTED, "")
                : new Result(it, Verdict.REFUSED, String.valueOf(thrown.getMessage()));
    }

    private static void assertHarmless(
            Case it, BadArguments.Mistake mistake, Call call, Call.Outcome outcome, Scene scene) {
        Throwable thrown = outcome.thrown();
        if (thrown == null) {
            assertThat(mistake.certain()).withFailMessage("It was accepted").isFalse();
        } else if (!(thrown instanceof CLException) && !JOCL_EXCEPTIONS.contains(thrown.getClass())) {
            throw new AssertionError("It threw " + thrown, thrown);
        }
        boolean isQuery = call.indexOf("param_name") >= 0 && !(thrown instanceof UnsupportedOperationException);
        if (isQuery && it.index() == 0 && !mistake.certain()) {
            askEverything(call);
        }
        if (outcome.result() instanceof NativePointerObject made && !(made instanceof Pointer)) {
            scene.device.own(made);
        }
        scene.verify();
    }

    /** Drivers end the process on some queries that they know but do not implement. */
    private static void askEverything(Call query) {
        int index = query.indexOf("param_name");
        for (int name = CL_PLATFORM_PROFILE; name <= CL_COMMAND_BUFFER_CONTEXT_KHR; name++) {
            assertThat(query.with(index, name).make(false).thrown())
                    .as("query %#x", name)
                    .isNull();
        }
    }
}
