package dev.ochre;

/** The argument for a {@code local} pointer: an array that each work-group gets for itself. */
public final class LocalMemory {
    final ElementType<?> type;
    final long bytes;

    private LocalMemory(ElementType<?> type, long bytes) {
        this.type = type;
        this.bytes = bytes;
    }

    /**
     * {@return the argument for an array of the given type and length}
     *
     * @param type the type of its elements
     * @param length the number of elements, at least 1
     */
    public static LocalMemory of(ElementType<?> type, int length) {
        if (length < 1) {
            throw new IllegalArgumentException("local memory needs at least 1 element, not " + length);
        }
        return new LocalMemory(type, type.bytes(length));
    }

    @Override
    public String toString() {
        return "local " + type + "[" + bytes / type.bytes() + "]";
    }
}
