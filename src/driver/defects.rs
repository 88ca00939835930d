//! Every known defect of a driver, and the only place that tells drivers apart.
//!
//! `tests/defects.rs` checks the table in `docs/drivers.md` against this one.

/// A driver, or those of its releases that share defects.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Driver {
    Pocl,
    /// Seen in 3.1 and not in 7.1, and so assumed of every release before 7.
    OldPocl,
    NewPocl,
    IntelCpu,
    Oclgrind,
    Nvidia,
    Rusticl,
}

impl Driver {
    /// Whether a platform with this `CL_PLATFORM_NAME` and `CL_PLATFORM_VERSION` is this driver.
    fn is(self, name: &str, version: &str) -> bool {
        match self {
            Self::Pocl => pocl_release(version).is_some(),
            Self::OldPocl => pocl_release(version).is_some_and(|major| major < 7),
            Self::NewPocl => pocl_release(version).is_some_and(|major| major >= 7),
            Self::IntelCpu => name.starts_with("Intel") && !name.contains("Graphics"),
            Self::Oclgrind => name == "Oclgrind",
            Self::Nvidia => name.starts_with("NVIDIA"),
            Self::Rusticl => name == "rusticl",
        }
    }
}

fn pocl_release(version: &str) -> Option<u32> {
    let version = version.to_lowercase();
    let (_, release) = version.split_once(" pocl ")?;
    release.split('.').next()?.parse().ok()
}

/// Whether a library belongs to a driver that has [`Defect::ReplacesSignalHandlers`]. Drivers start up before
/// they can be asked for their names.
#[cfg(target_os = "linux")]
pub fn is_of_intrusive_driver(library: &str) -> bool {
    let file = library.rsplit('/').next().unwrap_or(library);
    ["libLLVM", "libpocl", "libintelocl"].iter().any(|start| file.starts_with(start))
}

macro_rules! defects {
    ($($name:ident in $($driver:ident)|+: $description:literal => $remedy:literal;)+) => {
        #[derive(Clone, Copy)]
        pub enum Defect { $(#[doc = $description] $name),+ }

        const AFFECTED: &[(Defect, &[Driver])] = &[$((Defect::$name, &[$(Driver::$driver),+])),+];

        /// The drivers, the defect, and what Ochre does about it.
        #[allow(dead_code, reason = "only the test of the manual reads it")]
        pub const MANUAL: &[(&[Driver], &str, &str)] = &[$((&[$(Driver::$driver),+], $description, $remedy)),+];
    };
}

defects! {
    ReplacesSignalHandlers in Pocl | IntelCpu:
        "Replace the JVM's signal handlers on start-up, so that a later null check or safepoint ends the process"
        => "Puts them back; see [the process](safety.md#the-process)";
    InstallsFatalHandlers in IntelCpu:
        "Its signal handlers end the process even in the moment before they are put back"
        => "Sets `CL_DISABLE_STACK_TRACE=1` if it is unset, which keeps them out";
    WithholdsArgumentInfo in Pocl:
        "Gives no argument info for a program built with other options, even from a binary or a link"
        => "Adds `-cl-kernel-arg-info`; options read back as given";
    SkipsCallbacksOfFailedCommands in Pocl:
        "Never calls back for a command whose user event failed"
        => "Delivers the callback";
    ReportsSuccessAfterFailure in Pocl:
        "Reports success after waiting for a command that failed"
        => "Reports the failure";
    HangsOnFailedWaitList in Pocl:
        "Never starts a command that waits for an event that has failed already"
        => "Refuses the command with `CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST`";
    CrashesOnFailureDuringEnqueue in Pocl:
        "Crashes when a user event fails while another thread enqueues a command that depends on it"
        => "Keeps the two calls apart. A blocking call then enqueues first and waits afterwards";
    ConfusesMappings in Pocl:
        "An unmap ends the oldest mapping at its address, and crashes if that one's map has not run yet"
        => "Makes the unmap wait for that map; see [stand-ins](stand-ins.md#memory-objects)";
    LacksEnqueueWaitForEvents in Pocl:
        "Ends the process on `clEnqueueWaitForEvents`"
        => "Enqueues the equivalent barrier";
    CrashesOnNativeKernelBuffers in Pocl:
        "Crashes on a sub-buffer, or its parent, in a native kernel's list"
        => "Passes no buffers, which a Java function cannot see anyway";
    CrashesOnUnbuiltDevice in Pocl:
        "Reports a build for one device as a build for all, and crashes in a launch on another"
        => "Refuses first";
    MisreadsTypedefObjects in Pocl:
        "Crashes on a sampler behind a typedef, and reads zeros from such an image"
        => "Refuses the argument";
    CompilesKernelsForBinaries in Pocl:
        "Compiles every kernel once more when it is asked for an executable's binary"
        => "The program cache stores the compiled object, and links it";
    UsesFreedFailedEvents in OldPocl:
        "Frees a failed command's event while other events still point to it"
        => "Never releases that event, so it and its queue's and context's driver objects leak";
    CrashesOnSubBufferBoxes in OldPocl:
        "Crashes on a sub-buffer in a rectangle or image copy"
        => "Passes the parent buffer. Between two parts of one parent with different pitches, copies by way of a third buffer";
    OverrunsBuildText in Pocl:
        "Crashes on options that end in `-D` or `-I`, and on a very long header name"
        => "Refuses first";
    MishandlesRecordedLaunches in OldPocl:
        "Crashes when it rejects a recorded launch, and reads a launch's arguments at each replay"
        => "Refuses first, and records a clone of the kernel";
    CrashesRebuildingBinaries in OldPocl:
        "Aborts on the second build of a program that was made from a binary, even if the first failed"
        => "Refuses first";
    CrashesExitingWhileCompiling in OldPocl:
        "Can crash in its compiler, also from C, when the process exits during a kernel's first launch"
        => "Nothing: finish the queue first";
    CrashesOnUnmappedSvm in NewPocl:
        "Crashes on unmapping SVM that is not mapped"
        => "Refuses first";
    CrashesOnSubBufferDuringEnqueue in NewPocl:
        "Can abort, also from C, when a sub-buffer is made or released while another thread enqueues a command on its parent. A release with commands pending counts as one on another thread"
        => "The object API makes a sub-buffer of your buffer only for a slice that a kernel takes or whose handle is asked for. Do that before threads share the parent, and finish the queue before the release";
    MiscompilesIndexedOffsets in NewPocl:
        "Gives wrong values when `get_global_offset` and its relatives take a loop's index"
        => "Nothing: use constants";
    ReordersSmallWrites in IntelCpu:
        "A small blocking write can return before an earlier non-blocking read on the same in-order queue has run"
        => "Nothing: wait for the read's event";
    CrashesReleasingFailedQueues in IntelCpu:
        "Crashes on the release of an out-of-order queue in which a command has failed, and can crash or hang in its `clFinish`"
        => "Never releases a queue that may be such, so it and its context's driver objects leak, and [ends the process](safety.md#the-process) before the driver's exit handler. Do not finish it";
    CrashesOnTwoFailedWaits in IntelCpu:
        "Crashes when two events of one wait list fail, also from C"
        => "Nothing: give a command only one event that may fail. A copy between contexts joins its parts on the host";
    StallsWithUnorderedQueues in IntelCpu:
        "Now and then stops running commands when several threads work and some queues are out of order, also without Ochre"
        => "Nothing: use in-order queues";
    ReturnsBeforeWritesArrive in IntelCpu | Nvidia:
        "A blocking write can return before its data has arrived, as OpenCL 1.2 allowed"
        => "Nothing: finish the queue before another queue uses the buffer";
    LeaksConcurrentMappings in IntelCpu:
        "Can lose count when several threads map one range at once, so that the buffer is never deleted"
        => "Nothing: it leaks";
    HidesFailuresFromQueries in IntelCpu:
        "Calls a command complete whose user event failed, and reports success from a blocking call on it"
        => "Asks by a wait, which tells the truth";
    HangsAtExit in IntelCpu:
        "Its exit handler waits for ever for a callback that the stopped JVM has frozen"
        => "Ends the process; see [the process](safety.md#the-process)";
    CrashesListingUnbuiltKernels in IntelCpu:
        "Crashes on listing the kernels of a program that is not an executable"
        => "Refuses first";
    RefusesUnalignedSubBuffers in IntelCpu:
        "Refuses commands on any sub-buffer of a `CL_MEM_USE_HOST_PTR` buffer over unaligned memory"
        => "Nothing: use an aligned direct buffer, or an array";
    CannotRetryBuilds in IntelCpu:
        "After a bad option, fails every later build of that program, and fails `clCompileProgram` of one that is compiled or built already"
        => "Nothing: create the program anew";
    CrashesOnStrayBuildText in Oclgrind:
        "Crashes on a stray word in build options, an empty header name, and linking a program that is not compiled"
        => "Refuses first";
    CrashesOnKernelsOfEarlierBuilds in Oclgrind:
        "Builds or compiles a program that still has kernels, and crashes when one of them is used, also from C"
        => "Refuses first";
    ExitsOnDuplicateSymbols in Oclgrind:
        "Ends the process on linking two programs that define the same name"
        => "Nothing";
    CrashesOnOversizedObjects in Oclgrind:
        "Ends the process on a buffer or an image that is larger than `CL_DEVICE_MAX_MEM_ALLOC_SIZE`"
        => "Refuses first";
    DistrustsHostMemory in Oclgrind:
        "With `--uninitialized`, counts the contents of a `CL_MEM_USE_HOST_PTR` object as never written"
        => "Leaves objects in its own memory, so a mapping's buffer is emptied at the unmap, as on a GPU";
    SkipsLateCallbacks in Oclgrind:
        "Never calls back for an event that has already completed"
        => "Delivers the callback";
    IsNotThreadSafe in Oclgrind:
        "Is not thread-safe, and runs commands only inside a call that waits"
        => "Keeps the housekeeping and cleaner threads away from it, so what the object API's user drops is released only when its context is closed or memory runs short. Use it from one thread";
    OverflowsOnLongQueues in Oclgrind:
        "Ends the process on a queue of 100,000 pending commands"
        => "Nothing";
    KeepsParentBuffers in Oclgrind:
        "A buffer stays alive after its last sub-buffer is released"
        => "Nothing: it leaks";
    RefusesNullDevice in Oclgrind:
        "Refuses a null device in `clGetKernelWorkGroupInfo`"
        => "Passes the context's only device";
    ArgumentInfoBreaksBuilds in Nvidia:
        "With `-cl-kernel-arg-info`, fails to build a kernel that has no parameters"
        => "Reads the signatures from the attempt's PTX, and builds again without the option. `clCompileProgram` never gets it: a copy of the source is built for its signatures, with any header programs in a temporary folder";
    CrashesOnFreedListedBlocks in Nvidia:
        "Crashes in a launch after a block that was listed with `clSetKernelExecInfo` has been freed"
        => "Refuses first";
    DeletesBeforeDelivering in Nvidia:
        "Calls a buffer's destructor callback before a pending read of it has delivered its data"
        => "Nothing: wait for the read's event";
    RefusesConcurrentUnmaps in Nvidia:
        "Can refuse an unmap with `CL_INVALID_VALUE` when several threads map one buffer for reading"
        => "Nothing: read it instead";
    MapsRaceWithUnmaps in Nvidia:
        "A map that is enqueued while an earlier unmap of that buffer is pending can lose or garble what was written, also from C"
        => "Waits for the unmap first; see [stand-ins](stand-ins.md#memory-objects). It cannot in a callback, nor for a map that does not block while a user event is open: there, wait for the unmap yourself";
    BlocksInVolumeFills in Nvidia:
        "`clEnqueueFillImage` of a 3D image does not return while a user event holds it up, also from C"
        => "Nothing: set the event first, or from another thread";
    CrashesListingNoKernels in Nvidia:
        "Crashes on `CL_PROGRAM_KERNEL_NAMES` of a program that has no kernel"
        => "Answers by itself";
    WaitsForAbandonedEvents in Nvidia:
        "The last release of a context waits for ever for a user event that was released without a status"
        => "Fails such events first. If a command with a callback, one on a sub-buffer or a migration to the host waits for one, the context leaks instead";
    CallsBackSuccessAfterFailure in NewPocl | Nvidia:
        "Gives `CL_COMPLETE` to the callback of a command that failed"
        => "Gives the event's own status";
    CallsBackLate in Nvidia:
        "An event's callback comes up to 20 ms after its command has ended, also from C"
        => "Asks for the status, and gives the driver the callback once it is due; see [stand-ins](stand-ins.md#callbacks)";
    AcceptsSecondStatuses in Nvidia:
        "Accepts a second status for a user event that has completed"
        => "Passes it on";
    FailsCommandsAfterFailedOnes in Nvidia:
        "After a command whose wait list has failed, now and then gives that status to the next blocking call on its queue"
        => "Refuses a command whose wait list has failed already. After any other such failure, use a new queue";
    CompilesUnderKernels in Nvidia:
        "Compiles a program that still has kernels, though it refuses to build one"
        => "Refuses first";
    ReportsOptionsAsFailedBuilds in Oclgrind | Nvidia:
        "Reports a bad option as a failed build"
        => "Keeps the status, and gives the same cause as elsewhere";
    FinishReportsFailedCommands in Nvidia:
        "`clFinish` gives the status of a command that failed"
        => "Passes it on. The object API's `finish()` first delivers the reads that succeeded";
    CrashesOnOverlappingSubBuffers in Nvidia:
        "Uses freed memory, also from C, when sub-buffers that overlap, and that commands have used, are not deleted newest first. A pending command puts a deletion off"
        => "Holds each until its commands have ended, and releases them in that order; see [stand-ins](stand-ins.md#releases-and-frees)";
    LosesSubBufferWrites in Nvidia:
        "The release of a sub-buffer loses what was written to it, unless its parent has been on the device, also from C"
        => "Migrates the parent before its first sub-buffer is made";
    CrashesMigratingToHost in Nvidia:
        "Crashes after a sub-buffer or its parent has been migrated to the host, also from C"
        => "Leaves them out of migrations; see [stand-ins](stand-ins.md#memory-objects). A buffer's first sub-buffer waits for its migration to the host, but not in a callback, while a user event is open, or while another thread is still enqueuing that";
    KeepsMigrationLists in Nvidia:
        "Reads the caller's list again once `clEnqueueMigrateMemObjects` has run, and releases whatever it finds there, also from C"
        => "Migrates one object at a time, with a list that it never frees. That takes some 50 bytes for each address at which such an object has been";
    FreesSemaphoresTwice in Nvidia:
        "Frees a semaphore's memory twice, and with it what another thread has allocated in between, also from C. `clCreateContext` then mostly gives `CL_INVALID_VALUE`"
        => "Keeps the deletion apart from the creation of contexts, semaphores and SVM blocks. Other allocations cannot be guarded, so release a semaphore after its commands have ended, while no other thread uses the GPU";
    BlocksInSemaphoreCommands in Nvidia:
        "The enqueue of a semaphore's signal or wait does not return while a user event holds it up, also from C"
        => "Nothing: set the event first, or from another thread";
    LaunchesWithUnsetArguments in Nvidia:
        "Now and then runs a kernel with an argument that was never set"
        => "Refuses first, unless another library made the kernel. If one sets an argument of Ochre's kernel, set it through Ochre once before";
    RoundsSlicePitches in Nvidia:
        "Moves the wrong bytes of a rectangle whose slice pitch is not a multiple of its row pitch, where the specification asks for an error"
        => "Refuses first";
    NeedsWholeSlices in Nvidia:
        "Refuses a rectangle with `CL_INVALID_VALUE` unless the whole of its last slice lies within the buffer"
        => "Nothing: make the buffer that long";
    MapsBeforeDelivering in Nvidia:
        "A map for writing can end before a non-blocking read that it waits for has delivered its data, also without Ochre"
        => "Nothing: wait for the read's event";
    DeadlocksInReads in Nvidia:
        "With other processes on the card, can deadlock when several threads read into pageable memory, also without Ochre"
        => "Nothing; see [below](#nvidia)";
    LetsGoOfHostMemoryLate in Nvidia:
        "Now and then refuses a rectangle's read with `CL_INVALID_VALUE` if its target was the memory of a `CL_MEM_USE_HOST_PTR` buffer whose destructor callback has only just come, also without Ochre"
        => "Nothing: do not reuse that memory at once";
    RacesInSvmFrees in Nvidia:
        "After `clSVMAlloc` and `clSVMFree` have run at once, allocations can fail for good and reads can deliver nothing, also from C"
        => "Runs each free alone; see [stand-ins](stand-ins.md#releases-and-frees)";
    KeepsSvmArguments in Nvidia:
        "Once an argument has been an SVM pointer, a launch with a buffer in its place gives `CL_INVALID_KERNEL_ARGS`, also from C"
        => "Nothing: use another kernel object";
    ForgetsWarnings in Nvidia:
        "The log of a source that it has built before lacks the warnings, also from C"
        => "Nothing";
    ScalesImageCopyOffsets in Rusticl:
        "`clEnqueueCopyImageToBuffer` multiplies the offset by the size of a pixel, also from C"
        => "Copies by way of another buffer; see [stand-ins](stand-ins.md)";
    MisplacesSubBufferPixels in Rusticl:
        "`clEnqueueCopyBufferToImage` reads outside a sub-buffer, also from C"
        => "Passes the parent buffer";
    ConfusesImageMappings in Rusticl:
        "A mapping of a `CL_MEM_USE_HOST_PTR` image shows only the region of an earlier one at the same origin whose unmap has yet to run, also from C"
        => "Leaves other images in its own memory, so a mapping's buffer is emptied at the unmap, as on a GPU";
    IgnoresRowPitch in Rusticl:
        "A read or map of part of an image's width, with as many rows as the image is wide and the image's own row pitch, copies one run of bytes: later rows are wrong, and the bytes between rows are overwritten. Also from C"
        => "Nothing";
    IgnoresRectanglePitch in Rusticl:
        "The same happens in a read, write or copy of a buffer's rectangle whose two row pitches both equal its number of rows, also from C"
        => "Nothing: use two commands with fewer rows";
    FailsLateOnHugePitches in Rusticl:
        "Accepts a non-blocking write of one row of an image with a row pitch above 2³², and then fails a later command with `CL_OUT_OF_HOST_MEMORY`, also from C"
        => "Nothing: give a pitch of 0";
    CrashesOnStrayOptions in Rusticl:
        "Crashes on a stray word in build options, and on a word of one character, such as the `A` of `-D A`, that no `-I` precedes"
        => "Refuses first";
    HangsOnRepeatedLinkInputs in Rusticl:
        "Hangs on linking a list that has one program twice, and aborts on building the result of a failed link, also from C"
        => "Refuses first";
    FailsLaterCommands in Rusticl:
        "After a command has failed for its wait list, fails the later ones of that queue too"
        => "Refuses a command whose wait list has failed already. After any other such failure, use a new queue";
    RefusesSuggestionsWithoutOffset in Rusticl:
        "Refuses to suggest a local size for a null offset"
        => "Passes zeros";
    DropsCompilerMessages in Rusticl:
        "Leaves warnings out of the build log, and does not say that an option is bad"
        => "Nothing";
}

/// The defects of one platform.
#[derive(Clone, Copy)]
pub struct Defects(u128);

impl Defects {
    /// From a platform's `CL_PLATFORM_NAME` and `CL_PLATFORM_VERSION`.
    pub fn of(name: &str, version: &str) -> Self {
        let present = AFFECTED.iter().filter(|(_, drivers)| drivers.iter().any(|driver| driver.is(name, version)));
        Self(present.map(|&(defect, _)| 1 << defect as u32).sum())
    }

    #[inline]
    pub fn has(self, defect: Defect) -> bool {
        self.0 >> defect as u32 & 1 != 0
    }
}
