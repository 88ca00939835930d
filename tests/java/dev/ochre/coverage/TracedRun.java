package dev.ochre.coverage;

import static org.jocl.CL.*;

import dev.ochre.testing.TestDevice;
import java.io.PrintWriter;
import java.nio.charset.Charset;
import java.util.Arrays;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;
import org.junit.platform.launcher.listeners.SummaryGeneratingListener;

/**
 * Runs the tests of the given packages and classes with every call logged, and marks in that log where each test ends. JVMs that
 * the tests fork are not logged, and only those can use the fake driver.
 */
final class TracedRun implements TestExecutionListener {
    static final String DRIVER = "coverage: driver ";
    static final String PASSED = "coverage: passed";
    static final String NOT_PASSED = "coverage: not passed";

    private TracedRun() {}

    public static void main(String[] names) {
        try (TestDevice device = TestDevice.open()) {
            System.out.println(DRIVER + device.text(CL_DEVICE_NAME).strip() + "; driver "
                    + device.text(CL_DRIVER_VERSION).strip());
        }
        System.out.println(NOT_PASSED);
        SummaryGeneratingListener results = new SummaryGeneratingListener();
        LauncherFactory.create()
                .execute(
                        LauncherDiscoveryRequestBuilder.request()
                                .selectors(Arrays.stream(names)
                                        .map(name -> name.endsWith("Test")
                                                ? DiscoverySelectors.selectClass(name)
                                                : DiscoverySelectors.selectPackage(name))
                                        .toList())
                                .filters(TagFilter.excludeTags("faulty"))
                                .build(),
                        new TracedRun(),
                        results);
        PrintWriter errors = new PrintWriter(System.err, true, Charset.defaultCharset());
        results.getSummary().printFailuresTo(errors, 8);
        results.getSummary().printTo(errors);
        System.exit(results.getSummary().getTotalFailureCount() == 0 ? 0 : 1);
    }

    @Override
    public void executionStarted(TestIdentifier test) {
        // Each time, because a test may have changed it.
        setLogLevel(LogLevel.LOG_TRACE);
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        boolean passed = test.isTest() && result.getStatus() == TestExecutionResult.Status.SUCCESSFUL;
        System.out.println(passed ? PASSED : NOT_PASSED);
    }
}
