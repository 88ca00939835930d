package dev.ochre;

import java.util.Comparator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A version of OpenCL.
 *
 * @param major the number before the dot
 * @param minor the number after it
 */
public record Version(int major, int minor) implements Comparable<Version> {
    private static final Pattern NUMBERS = Pattern.compile("(\\d+)\\.(\\d+)");

    static Version parse(String text) {
        Matcher numbers = NUMBERS.matcher(text);
        if (!numbers.find()) {
            throw new IllegalStateException("the driver reports \"" + text + "\" as its version");
        }
        return new Version(Integer.parseInt(numbers.group(1)), Integer.parseInt(numbers.group(2)));
    }

    /**
     * {@return whether this is the given version or a later one}
     *
     * @param major the number before the dot
     * @param minor the number after it
     */
    public boolean isAtLeast(int major, int minor) {
        return compareTo(new Version(major, minor)) >= 0;
    }

    @Override
    public int compareTo(Version other) {
        return Comparator.comparingInt(Version::major)
                .thenComparingInt(Version::minor)
                .compare(this, other);
    }

    @Override
    public String toString() {
        return major + "." + minor;
    }
}
