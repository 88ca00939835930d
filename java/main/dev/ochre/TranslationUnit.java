package dev.ochre;

/** Exactly what the driver gets to compile. Includes and defines are part of the code. */
@SuppressWarnings("ArrayRecordComponent") // Never compared, and never changed.
record TranslationUnit(byte[] code, boolean isSpirv, String options) {}
