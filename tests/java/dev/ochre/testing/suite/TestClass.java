package dev.ochre.testing.suite;

import static java.util.stream.Collectors.joining;

import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.platform.engine.TestTag;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** A class, with those of its methods that are to run. */
record TestClass(String name, List<Method> methods) {
    /** Classes that crash, hang and skip on purpose, for the suite's own tests. They run only if named in full. */
    private static final String SAMPLES = TestClass.class.getPackageName() + ".samples.";

    record Method(String name, String uniqueId, boolean isLong) {}

    /** The classes that the options choose. Those with long tests come first, so that none is left running alone. */
    static List<TestClass> chosenBy(Options options) {
        TestPlan plan = discover(options.tagExpressions);
        List<TestClass> classes = new ArrayList<>();
        for (TestIdentifier engine : plan.getRoots()) {
            for (TestIdentifier type : plan.getChildren(engine)) {
                List<Method> methods = plan.getDescendants(type).stream()
                        .filter(node -> node.getSource().orElse(null) instanceof MethodSource)
                        .map(node -> new Method(
                                Recorder.name(plan, node),
                                node.getUniqueId(),
                                node.getTags().contains(TestTag.create("long"))))
                        .filter(method -> isChosen(method, options.names))
                        .toList();
                if (!methods.isEmpty()) {
                    classes.add(new TestClass(Recorder.name(plan, type), methods));
                }
            }
        }
        for (String name : options.names) {
            if (classes.stream().flatMap(type -> type.methods.stream()).noneMatch(method -> matches(name, method))) {
                throw new CannotRun("no test with the chosen tags is called " + name);
            }
        }
        if (classes.isEmpty()) {
            throw new CannotRun("no test has the chosen tags");
        }
        classes.sort(
                Comparator.comparing((TestClass type) -> type.methods.stream().noneMatch(Method::isLong))
                        .thenComparing(TestClass::name, Comparator.reverseOrder()));
        return classes;
    }

    private static TestPlan discover(List<String> tagExpressions) {
        LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request()
                .selectors(DiscoverySelectors.selectClasspathRoots(Set.of(classFolder())));
        tagExpressions.forEach(expression -> request.filters(TagFilter.includeTags(expression)));
        return LauncherFactory.create().discover(request.build());
    }

    private static Path classFolder() {
        try {
            return Path.of(TestClass.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation()
                    .toURI());
        } catch (URISyntaxException e) {
            throw new IllegalStateException(e);
        }
    }

    private static boolean isChosen(Method method, List<String> names) {
        if (method.name.startsWith(SAMPLES)) {
            return names.stream().anyMatch(name -> name.startsWith(SAMPLES) && matches(name, method));
        }
        return names.isEmpty() || names.stream().anyMatch(name -> matches(name, method));
    }

    private static boolean matches(String name, Method method) {
        return method.name.replace('#', '.').matches("(.*\\.)?" + wildcards(name.replace('#', '.')) + "([.$].*)?");
    }

    /** The regular expression for a text in which only {@code *} has a meaning. */
    static String wildcards(String text) {
        return Stream.of(text.split("\\*", -1)).map(Pattern::quote).collect(joining(".*"));
    }
}
