package dev.ochre.testing.suite;

import java.util.stream.Stream;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the test methods with the given unique IDs. {@link Recorder} tells how they went. */
final class Worker {
    private Worker() {}

    public static void main(String[] ids) {
        LauncherFactory.create()
                .execute(LauncherDiscoveryRequestBuilder.request()
                        .selectors(Stream.of(ids)
                                .map(DiscoverySelectors::selectUniqueId)
                                .toList())
                        .build());
        System.exit(0);
    }
}
