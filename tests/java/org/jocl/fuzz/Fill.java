package org.jocl.fuzz;

/** The arguments of a fill, of a buffer or of SVM. */
record Fill(Memory memory, Host pattern, long patternSize, long offset, long size) {
    static Fill random(World world, Memory memory) {
        int unit = 1 << world.below(world.oneIn(2) ? 3 : 8);
        int first = world.below(memory.size / unit);
        long patternSize = world.mostly(unit);
        long size = world.mostly((long) unit * world.upTo(memory.size / unit - first));
        return new Fill(
                memory, new Host(world, patternSize, false), patternSize, world.mostly((long) unit * first), size);
    }

    Verdict verdict() {
        if (Long.bitCount(patternSize) != 1 || patternSize < 0 || patternSize > 128) {
            return Verdict.INVALID;
        }
        return size == 0
                ? Verdict.EITHER
                : memory.holds(offset, size)
                        .and(pattern.holds(givenSize()))
                        .and(offset % patternSize == 0 && size % patternSize == 0);
    }

    /** A vector of three may come without its padding. */
    private int givenSize() {
        boolean isThreeVector = patternSize >= 4 && patternSize <= 32 && pattern.room() == patternSize / 4 * 3;
        return isThreeVector ? pattern.room() : (int) patternSize;
    }

    void apply() {
        byte[] unit = new byte[(int) patternSize];
        if (size > 0) {
            System.arraycopy(pattern.model, pattern.start(), unit, 0, givenSize());
        }
        memory.fill(offset, size, unit);
    }
}
