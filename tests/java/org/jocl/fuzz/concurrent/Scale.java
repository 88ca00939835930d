package org.jocl.fuzz.concurrent;

/** How large an episode's buffers may be. Larger ones are rarer and get fewer moves, which keeps a run quick. */
enum Scale {
    SMALL(40 * Dice.KIB, 30),
    MEDIUM(Dice.MIB + 64, 14),
    LARGE(Dice.LARGEST, 4);

    final int movesPerRound;
    private final int largestBuffer;

    Scale(int largestBuffer, int movesPerRound) {
        this.largestBuffer = largestBuffer;
        this.movesPerRound = movesPerRound;
    }

    static Scale pick(Dice dice) {
        if (dice.oneIn(12)) {
            return LARGE;
        }
        return dice.oneIn(3) ? MEDIUM : SMALL;
    }

    int bufferSize(Dice dice) {
        return dice.oneIn(2) ? dice.besideThreshold(largestBuffer) : dice.between(Dice.KIB, largestBuffer);
    }
}
