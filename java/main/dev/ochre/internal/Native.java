package dev.ochre.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ochre.internal.loading.Loader;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * The native methods, documented where they are written. The build checks these against the Rust signatures.
 *
 * <p>Handles cross as tokens, text as UTF-8, and a pointer as an object, an offset and an extent. A {@code long} result
 * is a status unless it {@linkplain Tokens#isMarked is marked}; a function with an {@code errcodeRet} gives 0 or null
 * when it fails.
 */
public final class Native {
    private static final long DEFAULT_STAGING_BYTES = 64L << 20;

    private static final int CHECKS = checks();

    /** Whether {@code -Dochre.check} is on. */
    public static final boolean IS_CHECKING = CHECKS != Protocol.Checks.OFF;

    static {
        Loader.load();
        initialize(
                utf8(System.getProperty("ochre.opencl.library")),
                stagingBytes(),
                Boolean.getBoolean("ochre.staging.force"),
                !"false".equalsIgnoreCase(System.getProperty("ochre.process.guards")),
                CHECKS);
        String trace = System.getProperty("ochre.trace");
        if (trace != null) {
            NativeRecorder.startTrace(trace);
        }
    }

    private Native() {}

    private static int checks() {
        String text = System.getProperty("ochre.check", "false");
        return switch (text.strip().toLowerCase(Locale.ROOT)) {
            case "false" -> Protocol.Checks.OFF;
            case "true", "" -> Protocol.Checks.ON;
            case "oclgrind" -> Protocol.Checks.SIMULATED;
            default ->
                throw new IllegalArgumentException("ochre.check must be true, false or oclgrind, not \"" + text + "\"");
        };
    }

    private static long stagingBytes() {
        String text = System.getProperty("ochre.staging.bytes");
        long bytes = text == null ? DEFAULT_STAGING_BYTES : Long.getLong("ochre.staging.bytes", -1);
        if (bytes < 0) {
            throw new IllegalArgumentException(
                    "ochre.staging.bytes must be a number of bytes, or 0, not \"" + text + "\"");
        }
        return bytes;
    }

    public static byte @Nullable [] utf8(@Nullable String text) {
        return text == null ? null : text.getBytes(UTF_8);
    }

    /** Returns the dynamic linker's reason for not opening a library, or null if it opens. */
    public static @Nullable String tryLibrary(String nameOrPath) {
        return (String) libraryProblem(utf8(nameOrPath));
    }

    // src/api/argument.rs

    public static native int setKernelArgHandle(long kernel, int index, long token);

    public static native int setKernelArgBits(long kernel, int index, int size, long bits);

    public static native int setKernelArg(
            long kernel, int index, long size, @Nullable Object value, long valueOffset, long valueExtent);

    public static native int setKernelArgShared(
            boolean usm, long kernel, int index, @Nullable Object value, long valueOffset, long valueExtent);

    public static native int setKernelExecInfo(
            long kernel, int name, long size, @Nullable Object value, long valueOffset, long valueExtent);

    // src/api/buffer.rs

    public static native long enqueueTransferBuffer(
            boolean reads,
            long queue,
            long buffer,
            boolean blocking,
            long offset,
            long size,
            @Nullable Object host,
            long hostOffset,
            long hostExtent,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueTransferRect(
            boolean reads,
            long queue,
            long buffer,
            boolean blocking,
            long @Nullable [] bufferOrigin,
            long @Nullable [] hostOrigin,
            long @Nullable [] region,
            long bufferRowPitch,
            long bufferSlicePitch,
            long hostRowPitch,
            long hostSlicePitch,
            @Nullable Object host,
            long hostOffset,
            long hostExtent,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueCopyBuffer(
            long queue,
            long from,
            long to,
            long fromOffset,
            long toOffset,
            long size,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueCopyBufferRect(
            long queue,
            long from,
            long to,
            long @Nullable [] fromOrigin,
            long @Nullable [] toOrigin,
            long @Nullable [] region,
            long fromRowPitch,
            long fromSlicePitch,
            long toRowPitch,
            long toSlicePitch,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueFillBuffer(
            long queue,
            long buffer,
            @Nullable Object pattern,
            long patternOffset,
            long patternExtent,
            long patternSize,
            long offset,
            long size,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    // src/api/checking.rs

    public static native long takeEventOfFinding();

    public static native long peekAtEvent(long event);

    public static native void noteHiddenWait(long queue, long event);

    public static native int ownFindings(long event);

    public static native void markOwnQueue(long queue);

    public static native void renewBuffer(long buffer);

    // src/api/command_buffer.rs

    public static native long createCommandBuffer(
            int count, long @Nullable [] queues, long @Nullable [] properties, int @Nullable [] errcodeRet);

    public static native int finalizeCommandBuffer(long buffer);

    public static native long enqueueCommandBuffer(
            int count,
            long @Nullable [] queues,
            long buffer,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    // src/api/context.rs

    public static native long createContext(
            long @Nullable [] properties,
            int count,
            long @Nullable [] devices,
            @Nullable Upcall upcall,
            int @Nullable [] errcodeRet);

    public static native long createContextFromType(
            long @Nullable [] properties, long deviceType, @Nullable Upcall upcall, int @Nullable [] errcodeRet);

    public static native int terminateContext(long context);

    public static native boolean isThreadSafe(long context);

    public static native int setPrintfCallback();

    // src/api/device.rs

    public static native int getPlatformIds(int entries, long @Nullable [] tokens, int @Nullable [] countRet);

    public static native int getDeviceIds(
            long platform, long deviceType, int entries, long @Nullable [] tokens, int @Nullable [] countRet);

    public static native int createSubDevices(
            long device,
            long @Nullable [] properties,
            int entries,
            long @Nullable [] tokens,
            int @Nullable [] countRet);

    public static native int getFunctionAddress(
            boolean forPlatform, long platform, byte @Nullable [] name, long[] address);

    public static native int getTimer(
            long device, boolean withDevice, long @Nullable [] deviceTimestamp, long @Nullable [] hostTimestamp);

    // src/api/event.rs

    public static native int waitForEvents(int count, long @Nullable [] events);

    public static native long createUserEvent(long context, int @Nullable [] errcodeRet);

    public static native int setUserEventStatus(long event, int status);

    public static native int setEventCallback(long event, int status, @Nullable Upcall upcall, boolean tellsProgram);

    // src/api/gl.rs

    public static native long createFromGl(
            int form, long context, long flags, int target, int level, int object, int @Nullable [] errcodeRet);

    public static native int getGlObjectInfo(long mem, int @Nullable [] typeRet, int @Nullable [] nameRet);

    public static native long enqueueGlObjects(
            boolean acquires,
            long queue,
            int count,
            long @Nullable [] objects,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long createEventFromGlSync(long context, long sync, int @Nullable [] errcodeRet);

    public static native long getGlContextInfoApple(
            long context,
            long glContext,
            int name,
            long size,
            @Nullable Object value,
            long valueOffset,
            long valueExtent);

    // src/api/image.rs

    public static native long enqueueTransferImage(
            boolean reads,
            long queue,
            long image,
            boolean blocking,
            long @Nullable [] origin,
            long @Nullable [] region,
            long rowPitch,
            long slicePitch,
            @Nullable Object host,
            long hostOffset,
            long hostExtent,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueCopyImage(
            long queue,
            long from,
            long to,
            long @Nullable [] fromOrigin,
            long @Nullable [] toOrigin,
            long @Nullable [] region,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueCopyImageAndBuffer(
            boolean toImage,
            long queue,
            long image,
            long buffer,
            long @Nullable [] origin,
            long @Nullable [] region,
            long offset,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueFillImage(
            long queue,
            long image,
            @Nullable Object color,
            long colorOffset,
            long colorExtent,
            long @Nullable [] origin,
            long @Nullable [] region,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    // src/api/info.rs

    public static native long getInfo(
            int topic,
            long object,
            long detail,
            int name,
            long size,
            @Nullable Object value,
            long valueOffset,
            long valueExtent);

    public static native long getNumber(int topic, long object, int name, int size);

    public static native long getProgramBinaries(
            long program, long size, @Nullable Object @Nullable [] bases, long @Nullable [] shapes);

    // src/api/kernel.rs

    public static native long createKernel(long program, byte @Nullable [] name, int @Nullable [] errcodeRet);

    public static native int createKernelsInProgram(
            long program, int entries, long @Nullable [] tokens, int @Nullable [] countRet);

    public static native long cloneKernel(long kernel, int @Nullable [] errcodeRet);

    public static native long getKernelSubGroupInfo(
            boolean khr,
            long kernel,
            long device,
            int name,
            long inputSize,
            @Nullable Object input,
            long inputOffset,
            long inputExtent,
            long size,
            @Nullable Object value,
            long valueOffset,
            long valueExtent);

    public static native int getKernelSuggestedLocalWorkSize(
            boolean khr,
            long queue,
            long kernel,
            int workDim,
            long @Nullable [] offset,
            long @Nullable [] global,
            long @Nullable [] suggested);

    // src/api/launch.rs

    public static native long enqueueNdRangeKernel(
            long queue,
            long kernel,
            int workDim,
            long @Nullable [] offset,
            long @Nullable [] global,
            long @Nullable [] local,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueRange(
            long queue,
            long kernel,
            int workDim,
            long globalX,
            long globalY,
            long globalZ,
            boolean hasLocal,
            long localX,
            long localY,
            long localZ,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueTask(
            long queue, long kernel, int waitCount, long @Nullable [] waitList, boolean wantsEvent);

    public static native long launch(
            long queue,
            long kernel,
            long @Nullable [] packet,
            int words,
            @Nullable Object[] given,
            @Nullable Object[] roots,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueNativeKernel(
            long queue,
            @Nullable Upcall upcall,
            int count,
            long @Nullable [] objects,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    // src/api/mapping.rs

    public static native @Nullable ByteBuffer enqueueMapBuffer(
            long queue,
            long buffer,
            boolean blocking,
            long flags,
            long offset,
            long size,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent,
            long @Nullable [] results,
            int @Nullable [] errcodeRet);

    public static native @Nullable ByteBuffer enqueueMapImage(
            long queue,
            long image,
            boolean blocking,
            long flags,
            long @Nullable [] origin,
            long @Nullable [] region,
            long @Nullable [] rowPitch,
            long @Nullable [] slicePitch,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent,
            long @Nullable [] results,
            int @Nullable [] errcodeRet);

    public static native long enqueueUnmap(
            long queue,
            long mem,
            @Nullable ByteBuffer buffer,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native void dropView(long view);

    public static native long heldBackBytes();

    // src/api/memory.rs

    public static native long createBuffer(
            boolean withProperties,
            long context,
            long @Nullable [] properties,
            long flags,
            long size,
            @Nullable Object host,
            long hostOffset,
            long hostExtent,
            int @Nullable [] errcodeRet);

    public static native long createSubBuffer(
            long buffer,
            long flags,
            int createType,
            @Nullable Object region,
            long regionOffset,
            long regionExtent,
            int @Nullable [] errcodeRet);

    public static native long createImage(
            int form,
            long context,
            long @Nullable [] properties,
            long flags,
            int @Nullable [] format,
            long @Nullable [] description,
            @Nullable Object host,
            long hostOffset,
            long hostExtent,
            int @Nullable [] errcodeRet);

    public static native long createPipe(
            long context,
            long flags,
            int packetSize,
            int maxPackets,
            long @Nullable [] properties,
            int @Nullable [] errcodeRet);

    public static native int getSupportedImageFormats(
            long context, long flags, int imageType, int entries, long @Nullable [] formats, int @Nullable [] countRet);

    public static native long enqueueMigrateMemObjects(
            long queue,
            int count,
            long @Nullable [] objects,
            long flags,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    // src/api/object.rs

    public static native int retain(int kind, long token);

    public static native long release(int kind, long token);

    public static native long address(long token);

    public static native long adopt(int kind, long address, boolean shares);

    public static native Object liveObjects();

    public static native int setDestructorCallback(int kind, long token, @Nullable Upcall upcall);

    // src/api/program.rs

    public static native long createProgramWithSource(
            long context,
            int count,
            byte @Nullable [] @Nullable [] strings,
            long @Nullable [] lengths,
            int @Nullable [] errcodeRet);

    public static native long createProgramWithBinary(
            long context,
            int count,
            long @Nullable [] devices,
            long @Nullable [] lengths,
            byte @Nullable [] @Nullable [] binaries,
            int @Nullable [] binaryStatus,
            int @Nullable [] errcodeRet);

    public static native long createProgramWithBuiltInKernels(
            long context, int count, long @Nullable [] devices, byte @Nullable [] names, int @Nullable [] errcodeRet);

    public static native long createProgramWithIl(
            boolean khr, long context, byte @Nullable [] il, long length, int @Nullable [] errcodeRet);

    public static native int setProgramSpecializationConstant(
            long program, int id, long size, @Nullable Object value, long valueOffset, long valueExtent);

    // src/api/build.rs

    public static native int buildProgram(
            long program, int count, long @Nullable [] devices, byte @Nullable [] options, @Nullable Upcall upcall);

    public static native int compileProgram(
            long program,
            int count,
            long @Nullable [] devices,
            byte @Nullable [] options,
            int headerCount,
            long @Nullable [] headers,
            byte @Nullable [] @Nullable [] headerNames,
            @Nullable Upcall upcall);

    public static native long linkProgram(
            long context,
            int count,
            long @Nullable [] devices,
            byte @Nullable [] options,
            int inputCount,
            long @Nullable [] inputs,
            @Nullable Upcall upcall,
            int @Nullable [] errcodeRet);

    public static native int unloadCompiler();

    public static native int unloadPlatformCompiler(long platform);

    // src/api/queue.rs

    public static native long createCommandQueue(long context, long device, long flags, int @Nullable [] errcodeRet);

    public static native long createCommandQueueWithProperties(
            boolean khr, long context, long device, long @Nullable [] properties, int @Nullable [] errcodeRet);

    public static native int setCommandQueueProperty();

    public static native int setDefaultDeviceCommandQueue(long context, long device, long queue);

    public static native int flush(long queue);

    public static native int finish(long queue);

    public static native long enqueueMarkerOrBarrier(
            boolean barrier, long queue, int waitCount, long @Nullable [] waitList, boolean wantsEvent);

    public static native long enqueueMarker(long queue, boolean wantsEvent);

    public static native int enqueueOldBarrier(boolean waits, long queue, int count, long @Nullable [] events);

    // src/api/recording.rs

    public static native int recordBarrier(
            long @Nullable [] head, long @Nullable [] properties, int @Nullable [] waits, int @Nullable [] syncPoint);

    public static native int recordCopyBuffer(
            long @Nullable [] head,
            long @Nullable [] properties,
            int @Nullable [] waits,
            int @Nullable [] syncPoint,
            long from,
            long to,
            long fromOffset,
            long toOffset,
            long size);

    public static native int recordCopyBufferRect(
            long @Nullable [] head,
            long @Nullable [] properties,
            int @Nullable [] waits,
            int @Nullable [] syncPoint,
            long from,
            long to,
            long @Nullable [] fromOrigin,
            long @Nullable [] toOrigin,
            long @Nullable [] region,
            long fromRowPitch,
            long fromSlicePitch,
            long toRowPitch,
            long toSlicePitch);

    public static native int recordCopyImage(
            long @Nullable [] head,
            long @Nullable [] properties,
            int @Nullable [] waits,
            int @Nullable [] syncPoint,
            long from,
            long to,
            long @Nullable [] fromOrigin,
            long @Nullable [] toOrigin,
            long @Nullable [] region);

    public static native int recordCopyImageAndBuffer(
            boolean toImage,
            long @Nullable [] head,
            long @Nullable [] properties,
            int @Nullable [] waits,
            int @Nullable [] syncPoint,
            long image,
            long buffer,
            long @Nullable [] origin,
            long @Nullable [] region,
            long offset);

    public static native int recordFillBuffer(
            long @Nullable [] head,
            long @Nullable [] properties,
            int @Nullable [] waits,
            int @Nullable [] syncPoint,
            long buffer,
            @Nullable Object pattern,
            long patternOffset,
            long patternExtent,
            long patternSize,
            long offset,
            long size);

    public static native int recordFillImage(
            long @Nullable [] head,
            long @Nullable [] properties,
            int @Nullable [] waits,
            int @Nullable [] syncPoint,
            long image,
            @Nullable Object color,
            long colorOffset,
            long colorExtent,
            long @Nullable [] origin,
            long @Nullable [] region);

    public static native int recordNdRangeKernel(
            long @Nullable [] head,
            long @Nullable [] properties,
            int @Nullable [] waits,
            int @Nullable [] syncPoint,
            long kernel,
            int workDim,
            long @Nullable [] offset,
            long @Nullable [] global,
            long @Nullable [] local);

    public static native int recordSvmMemcpy(
            long @Nullable [] head,
            long @Nullable [] properties,
            int @Nullable [] waits,
            int @Nullable [] syncPoint,
            @Nullable Object to,
            long toOffset,
            long toExtent,
            @Nullable Object from,
            long fromOffset,
            long fromExtent,
            long size);

    public static native int recordSvmMemFill(
            long @Nullable [] head,
            long @Nullable [] properties,
            int @Nullable [] waits,
            int @Nullable [] syncPoint,
            @Nullable Object target,
            long targetOffset,
            long targetExtent,
            @Nullable Object pattern,
            long patternOffset,
            long patternExtent,
            long patternSize,
            long size);

    // src/api/runtime.rs

    private static native void initialize(
            byte @Nullable [] openclLibrary,
            long stagingBytes,
            boolean forcesStaging,
            boolean guardsProcess,
            int checks);

    public static native void setExceptionsEnabled(boolean enabled);

    public static native void setLogging(int logging);

    private static native @Nullable Object libraryProblem(byte @Nullable [] path);

    public static native @Nullable Object lastFailure(long claimed);

    public static native long claimFailure();

    public static native void dropFailure(long claimed);

    public static native long directAddress(Buffer buffer);

    public static native boolean copyArray(
            Object array, long offset, long extent, ByteBuffer direct, int length, boolean toArray, boolean isBulk);

    public static native long allocationCount();

    public static native void panicForTest();

    // src/api/sampler.rs

    public static native long createSampler(
            long context, boolean normalized, int addressing, int filter, int @Nullable [] errcodeRet);

    public static native long createSamplerWithProperties(
            long context, long @Nullable [] properties, int @Nullable [] errcodeRet);

    // src/api/semaphore.rs

    public static native long createSemaphore(long context, long @Nullable [] properties, int @Nullable [] errcodeRet);

    public static native long enqueueSemaphores(
            boolean signals,
            long queue,
            int count,
            long @Nullable [] semaphores,
            long @Nullable [] payloads,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long getSemaphoreHandle(
            long semaphore,
            long device,
            int handleType,
            long size,
            @Nullable Object value,
            long valueOffset,
            long valueExtent);

    public static native int reImportSemaphoreSyncFd(long semaphore, long @Nullable [] properties, int descriptor);

    public static native long enqueueExternalMemObjects(
            boolean acquires,
            long queue,
            int count,
            long @Nullable [] objects,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    // src/api/shared.rs

    public static native int freeShared(
            int form, long context, @Nullable Object pointer, long pointerOffset, long pointerExtent);

    public static native @Nullable ByteBuffer sharedWindow(long token, long offset, int length, long @Nullable [] view);

    public static native long enqueueCopyShared(
            boolean usm,
            long queue,
            boolean blocking,
            @Nullable Object to,
            long toOffset,
            long toExtent,
            @Nullable Object from,
            long fromOffset,
            long fromExtent,
            long size,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueFillShared(
            boolean usm,
            long queue,
            @Nullable Object target,
            long targetOffset,
            long targetExtent,
            @Nullable Object pattern,
            long patternOffset,
            long patternExtent,
            long patternSize,
            long size,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    // src/api/signature.rs

    public static native @Nullable Object describeKernel(long kernel, int[] facts);

    public static native long localArgumentBytes(long kernel);

    public static native int declareKernel(
            long program, byte @Nullable [] name, int[] spaces, byte[][] typeNames, byte[][] names);

    public static native int declareTypes(long program, int[] sizes, byte[][] names, byte[][] meanings);

    public static native int learnTypes(long program, long object);

    public static native boolean cachesObjects(long context);

    public static native @Nullable Object describeMembers(
            long context, byte[] source, byte[] options, byte[] typeName, byte[][] members, int[] facts);

    // src/api/svm.rs

    public static native long svmAlloc(long context, long flags, long size, int alignment);

    public static native long enqueueSvmFree(
            long queue,
            int count,
            @Nullable Object @Nullable [] bases,
            long @Nullable [] shapes,
            @Nullable Upcall upcall,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueSvmMap(
            long queue,
            boolean blocking,
            long flags,
            @Nullable Object pointer,
            long pointerOffset,
            long pointerExtent,
            long size,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueSvmUnmap(
            long queue,
            @Nullable Object pointer,
            long pointerOffset,
            long pointerExtent,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    public static native long enqueueSvmMigrateMem(
            long queue,
            int count,
            @Nullable Object @Nullable [] bases,
            long @Nullable [] shapes,
            long @Nullable [] sizes,
            long flags,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);

    // src/api/trace.rs

    public static native void traceEnable(boolean on);

    public static native Object traceDrain(boolean isLast);

    public static native long traceUntimed();

    // src/api/usm.rs

    public static native long usmAlloc(
            int form,
            long context,
            long device,
            long @Nullable [] properties,
            long size,
            int alignment,
            int @Nullable [] errcodeRet);

    public static native long getMemAllocInfo(
            long context,
            @Nullable Object pointer,
            long pointerOffset,
            long pointerExtent,
            int name,
            long size,
            @Nullable Object value,
            long valueOffset,
            long valueExtent);

    public static native long enqueueUsmHint(
            boolean advises,
            long queue,
            @Nullable Object pointer,
            long pointerOffset,
            long pointerExtent,
            long size,
            long hint,
            int waitCount,
            long @Nullable [] waitList,
            boolean wantsEvent);
}
