package org.jocl.fuzz.concurrent;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What a program is made of. Leaving shapes out narrows a finding down, and changes the rest of a program little. */
public enum Shape {
    READS,
    WRITES,
    RECTANGLES,
    COPIES,
    FILLS,
    KERNELS,
    MAPS,
    QUERIES,
    GATES,
    FAILURES,
    CALLBACKS,
    RELEASES,
    RACES,
    RELAYS,
    SUB_BUFFERS,
    HOST_POINTERS,
    OUT_OF_ORDER,
    STAGES,
    HOST_BUFFERS,
    POOLS,
    /** Whole episodes on {@code org.jocl}. */
    HANDLES,
    /** Whole episodes on {@code dev.ochre}. */
    OBJECTS;

    public static final String WITHOUT = "ochre.fuzz.without";

    private static final Set<Shape> LEFT_OUT = parse(System.getProperty(WITHOUT, ""));

    public static String names() {
        return Stream.of(values()).map(Shape::toString).collect(Collectors.joining(","));
    }

    public static Set<Shape> parse(String list) {
        Set<Shape> shapes = EnumSet.noneOf(Shape.class);
        for (String name : list.isEmpty() ? new String[0] : list.split(",", -1)) {
            shapes.add(Stream.of(values())
                    .filter(shape -> shape.toString().equals(name))
                    .findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("there is no shape \"" + name + "\"")));
        }
        return shapes;
    }

    boolean isOn() {
        return !LEFT_OUT.contains(this);
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
