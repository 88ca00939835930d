package dev.ochre.testing.suite;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.ochre.testing.suite.Entry.Kind;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.TestSource;
import org.junit.platform.engine.support.descriptor.ClassSource;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/** Writes the journal that {@value #JOURNAL} names, if any. JUnit loads it as a service, under Gradle too. */
public final class Recorder implements TestExecutionListener {
    static final String JOURNAL = "ochre.test.journal";

    private final String journal = System.getProperty(JOURNAL);
    private final Set<TestIdentifier> started = new HashSet<>();
    private TestPlan plan;

    @Override
    public void testPlanExecutionStarted(TestPlan plan) {
        this.plan = plan;
    }

    @Override
    public void testPlanExecutionFinished(TestPlan plan) {
        write(new Entry(Kind.END, "", ""));
    }

    @Override
    public void executionStarted(TestIdentifier node) {
        started.add(node);
        write(Kind.STARTED, node, node.getUniqueId());
    }

    @Override
    public void executionSkipped(TestIdentifier node, String reason) {
        skip(node, reason);
    }

    @Override
    public void executionFinished(TestIdentifier node, TestExecutionResult result) {
        switch (result.getStatus()) {
            case SUCCESSFUL -> write(node.isTest() ? Kind.PASSED : Kind.CLOSED, node, "");
            case FAILED ->
                write(
                        Kind.FAILED,
                        node,
                        result.getThrowable().map(Recorder::trace).orElse(""));
            case ABORTED ->
                skip(node, result.getThrowable().map(Throwable::getMessage).orElse("no reason given"));
        }
    }

    /** Skipping a class skips each of its methods. */
    private void skip(TestIdentifier node, String reason) {
        List<TestIdentifier> methods = plan.getDescendants(node).stream()
                .filter(method -> plan.getChildren(method).isEmpty() && !started.contains(method))
                .toList();
        methods.forEach(method -> write(Kind.SKIPPED, method, reason));
        write(methods.isEmpty() ? Kind.SKIPPED : Kind.CLOSED, node, reason);
    }

    static String name(TestPlan plan, TestIdentifier node) {
        TestIdentifier parent = plan.getParent(node).orElse(null);
        if (parent != null && parent.getSource().orElse(null) instanceof MethodSource) {
            return name(plan, parent) + " "
                    + node.getDisplayName().replaceAll("\\s+", " ").strip();
        }
        TestSource source = node.getSource().orElse(null);
        if (source instanceof MethodSource method) {
            return method.getClassName() + "#" + method.getMethodName();
        }
        return source instanceof ClassSource type ? type.getClassName() : node.getDisplayName();
    }

    private static String trace(Throwable failure) {
        StringWriter text = new StringWriter();
        failure.printStackTrace(new PrintWriter(text));
        return text.toString()
                .lines()
                .filter(line -> !line.matches("\\s+at (org\\.junit|org\\.assertj|java\\.base/).*"))
                .collect(joining("\n"));
    }

    private void write(Kind kind, TestIdentifier node, String detail) {
        write(new Entry(kind, name(plan, node), detail));
    }

    private void write(Entry entry) {
        if (journal == null) {
            return;
        }
        try (OutputStream file = new FileOutputStream(journal, /* append= */ true)) {
            file.write(entry.line().getBytes(UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
