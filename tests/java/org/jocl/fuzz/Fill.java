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
                        .and(pattern.holds(patternSize))
                        .and(offset % patternSize == 0 && size % patternSize == 0);
    }

    void apply() {
        memory.fill(offset, size, pattern, patternSize);
    }
}
