package org.jocl.safety;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One mistake in one argument of one function, by names that mean the same on Ochre and on JOCL. */
record Case(String function, int index, String parameter, String mistake) {
    static List<Case> all() {
        List<Case> cases = new ArrayList<>();
        try (Scene scene = new Scene()) {
            functions().forEach((label, function) -> {
                for (int index = 0; index < function.getParameterCount(); index++) {
                    String parameter = function.getParameters()[index].getName();
                    for (BadArguments.Mistake mistake : BadArguments.of(function, index, parameter, scene)) {
                        cases.add(new Case(label, index, parameter, mistake.name()));
                    }
                }
            });
        }
        // A semaphore that nothing signals is a valid one, and the wait for it never ends.
        cases.removeIf(it -> it.function.equals("clEnqueueWaitSemaphoresKHR")
                && it.toString().endsWith("sema_objects [0] another"));
        assertThat(Set.copyOf(cases)).as("cases with names of their own").hasSameSizeAs(cases);
        return cases;
    }

    /** The functions of {@code CL} by name. An overload's name is followed by its parameters' types. */
    static Map<String, Method> functions() {
        List<Method> functions = Call.functions();
        Map<String, Long> overloads =
                functions.stream().collect(Collectors.groupingBy(Method::getName, Collectors.counting()));
        Map<String, Method> labelled = new LinkedHashMap<>();
        for (Method function : functions) {
            String types = Stream.of(function.getParameterTypes())
                    .map(Class::getSimpleName)
                    .collect(Collectors.joining(",", "(", ")"));
            labelled.put(function.getName() + (overloads.get(function.getName()) > 1 ? types : ""), function);
        }
        return labelled;
    }

    boolean isValid() {
        return mistake.equals(BadArguments.NONE);
    }

    String toLine() {
        return String.join("\t", function, Integer.toString(index), parameter, mistake);
    }

    static Case fromLine(String line) {
        String[] fields = line.split("\t", -1);
        return new Case(fields[0], Integer.parseInt(fields[1]), fields[2], fields[3]);
    }

    @Override
    public String toString() {
        return function + ": " + parameter + " " + mistake;
    }
}
