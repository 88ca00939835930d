package dev.ochre.internal.source;

/** Exactly what the driver gets to compile. Includes and defines are part of the code. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
public record TranslationUnit(byte[] code, boolean isSpirv, String options) {}
