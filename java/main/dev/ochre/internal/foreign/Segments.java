package dev.ochre.internal.foreign;

import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** {@code java.lang.foreign.MemorySegment} through method handles, since the jar is built for Java 17. */
final class Segments {
    private static final @Nullable Segments INSTANCE = Runtime.version().feature() >= 22 ? new Segments() : null;

    private final Class<?> type;
    private final MethodHandle address;
    private final MethodHandle byteSize;
    private final MethodHandle isNative;
    private final MethodHandle isReadOnly;
    private final MethodHandle isAccessibleBy;
    private final MethodHandle scope;
    private final MethodHandle isAlive;
    private final MethodHandle ofBuffer;
    private final MethodHandle copy;
    private final Object globalScope;
    private final Class<?> automaticScope;
    /** The scope of a buffer that no arena made. */
    private final Class<?> bufferScope;

    private Segments() {
        try {
            MethodHandles.Lookup lookup = MethodHandles.publicLookup();
            type = Class.forName("java.lang.foreign.MemorySegment");
            Class<?> scopeType = Class.forName("java.lang.foreign.MemorySegment$Scope");
            Class<?> arena = Class.forName("java.lang.foreign.Arena");
            address = lookup.findVirtual(type, "address", methodType(long.class));
            byteSize = lookup.findVirtual(type, "byteSize", methodType(long.class));
            isNative = lookup.findVirtual(type, "isNative", methodType(boolean.class));
            isReadOnly = lookup.findVirtual(type, "isReadOnly", methodType(boolean.class));
            isAccessibleBy = lookup.findVirtual(type, "isAccessibleBy", methodType(boolean.class, Thread.class));
            scope = lookup.findVirtual(type, "scope", methodType(scopeType));
            isAlive = lookup.findVirtual(scopeType, "isAlive", methodType(boolean.class));
            ofBuffer = lookup.findStatic(type, "ofBuffer", methodType(type, Buffer.class));
            copy = lookup.findStatic(
                    type, "copy", methodType(void.class, type, long.class, type, long.class, long.class));
            MethodHandle arenaScope = lookup.findVirtual(arena, "scope", methodType(scopeType));
            globalScope = call(arenaScope, call(lookup.findStatic(arena, "global", methodType(arena))));
            automaticScope = call(arenaScope, call(lookup.findStatic(arena, "ofAuto", methodType(arena))))
                    .getClass();
            bufferScope =
                    call(scope, call(ofBuffer, ByteBuffer.allocateDirect(0))).getClass();
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("java.lang.foreign is not as Java 22 specifies it", e);
        }
    }

    static Segments forObject(Object segment) {
        if (INSTANCE == null || !INSTANCE.type.isInstance(segment)) {
            throw new IllegalArgumentException("Expected a java.lang.foreign.MemorySegment (Java 22 or later), not a "
                    + segment.getClass().getName());
        }
        return INSTANCE;
    }

    static @Nullable Object closableBehind(Buffer direct) {
        if (INSTANCE == null) {
            return null;
        }
        Object segment = call(INSTANCE.ofBuffer, direct);
        boolean isPlain = INSTANCE.bufferScope.isInstance(call(INSTANCE.scope, segment));
        return !isPlain && INSTANCE.canBeClosed(segment) ? segment : null;
    }

    private static Object call(MethodHandle method, Object... arguments) {
        try {
            return method.invokeWithArguments(arguments);
        } catch (RuntimeException | Error unchecked) {
            throw unchecked;
        } catch (Throwable checked) {
            throw new AssertionError("these methods declare no checked exception", checked);
        }
    }

    long address(Object segment) {
        return (Long) call(address, segment);
    }

    long size(Object segment) {
        return (Long) call(byteSize, segment);
    }

    boolean isNative(Object segment) {
        return (Boolean) call(isNative, segment);
    }

    boolean isReadOnly(Object segment) {
        return (Boolean) call(isReadOnly, segment);
    }

    /** No method tells this. A scope that is not recognised counts as closable, which costs only a copy. */
    boolean canBeClosed(Object segment) {
        Object own = call(scope, segment);
        return !own.equals(globalScope) && !automaticScope.isInstance(own);
    }

    boolean isAccessible(Object segment) {
        return (Boolean) call(isAlive, call(scope, segment))
                && (Boolean) call(isAccessibleBy, segment, Thread.currentThread());
    }

    boolean copy(Object segment, long position, ByteBuffer buffer, boolean toSegment) {
        Object other = call(ofBuffer, buffer);
        long length = buffer.remaining();
        try {
            if (toSegment) {
                call(copy, other, 0L, segment, position, length);
            } else {
                call(copy, segment, position, other, 0L, length);
            }
            return true;
        } catch (IllegalStateException closed) {
            return false;
        }
    }
}
