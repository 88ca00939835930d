package org.jocl.fuzz.concurrent;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;

/** One thread's random choices. No choice depends on timing, so a seed always gives the same program. */
final class Dice {
    static final int KIB = 1 << 10;
    static final int MIB = 1 << 20;
    static final int LARGEST = 8 * MIB;

    /** The sizes at which a transfer may take another way. */
    private static final int[] THRESHOLDS = {2 * KIB, 16 * KIB, 256 * KIB, MIB, 2 * MIB, 4 * MIB, LARGEST};

    private static final int[] BESIDE = {-64, -1, 0, 0, 1, 64};

    /** All data is cut from this, which is far quicker than making it. */
    private static final byte[] NOISE = new byte[LARGEST + MIB];

    static {
        new SplittableRandom(0).nextBytes(NOISE);
    }

    private final long seed;
    private final SplittableRandom random;

    /** The same for all dice of an episode. */
    private final Map<Habit, Integer> habitPercents;

    private final long tasteSeed;

    /** The first dice of an episode. */
    Dice(long seed) {
        this.seed = seed;
        random = new SplittableRandom(seed);
        habitPercents = new EnumMap<>(Habit.class);
        boolean usualProgram = oneIn(3);
        for (Habit habit : Habit.values()) {
            habitPercents.put(habit, habit.pickPercent(this, usualProgram));
        }
        tasteSeed = random.nextLong();
    }

    private Dice(Dice parent, long seed) {
        this.seed = seed;
        random = new SplittableRandom(seed);
        habitPercents = parent.habitPercents;
        tasteSeed = parent.tasteSeed;
    }

    Dice split() {
        return new Dice(this, random.nextLong());
    }

    /** Dice that fall as these did, which must have come from {@link #split}. */
    Dice again() {
        return new Dice(this, seed);
    }

    /** Dice that fall the same way for every thread of the episode. */
    Dice common() {
        return new Dice(tasteSeed);
    }

    boolean follows(Habit habit) {
        return below(100) < habitPercents.get(habit);
    }

    boolean oneIn(int n) {
        return random.nextInt(n) == 0;
    }

    int below(int limit) {
        return random.nextInt(limit);
    }

    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    <T> T pick(List<T> items) {
        return items.get(below(items.size()));
    }

    /** From 1 to the limit: the limit itself, a size beside a threshold, or one of any magnitude. */
    int size(int limit) {
        if (follows(Habit.TAKES_ALL)) {
            return limit;
        }
        if (limit >= THRESHOLDS[0] && oneIn(2)) {
            return besideThreshold(limit);
        }
        return between(1, Math.max(1, limit >> below(12)));
    }

    /** Prefers the larger thresholds, since the smaller ones are within more limits. */
    int besideThreshold(int limit) {
        int within = 1;
        while (within < THRESHOLDS.length && THRESHOLDS[within] <= limit) {
            within++;
        }
        int threshold = THRESHOLDS[Math.max(below(within), below(within))];
        return Math.min(limit, threshold + BESIDE[below(BESIDE.length)]);
    }

    /** Where so many bytes start within a limit. */
    int offset(int size, int limit) {
        return oneIn(3) ? 0 : between(0, limit - size);
    }

    /** Random bytes, not to be changed. */
    ByteBuffer noise(int size) {
        return ByteBuffer.wrap(NOISE).slice(between(0, NOISE.length - size), size);
    }

    byte[] bytes(int size) {
        int start = between(0, NOISE.length - size);
        return Arrays.copyOfRange(NOISE, start, start + size);
    }
}
