/*
 * The stand-in GPU: the forwarding driver, with some functions replaced so that PoCL looks like a discrete GPU and has
 * the habits seen in NVIDIA's driver. It is built as libOpenCL.so.1, and $OCHRE_STAND_IN_LOADER names the real one.
 */
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The function as fake.c forwards it, whether or not this folder replaces it. */
#define NEXT(name) ({ extern __typeof__(name) forwarded_##name; forwarded_##name; })

enum { MAX_DEVICES = 64 };

/* What the stand-in remembers about an object. Each is 0 until it is set. */
enum note {
    COMMAND_TYPE,        /* An event's, where the real command is another. */
    CLAIMED_SIZE,        /* A buffer's, if it is too large to exist. */
    OVERSIZED_ARGUMENTS, /* A bit for each argument of a kernel that is such a buffer. */
    IS_PART_OR_PARENT,   /* A buffer's, if it is a sub-buffer or has had one. */
    IS_FROM_SOURCE,
    HAS_ARGUMENT_INFO,
    FAILED_IN_PTXAS,
    HAD_BAD_OPTION,
    NOTES
};

uint64_t noted(const void *object, enum note note);
void note(const void *object, enum note note, uint64_t value);

/* Answers a query of the clGet*Info kind. */
cl_int answer(const void *bytes, size_t size, size_t room, void *value, size_t *size_ret);

cl_int status_of(cl_event event);

/* The object's mappings that are in separate memory. */
cl_uint count_mappings(cl_mem memory);

/* New kernels, which the caller releases, in a list that it frees. */
cl_kernel *kernels_of(cl_program program, size_t *count);

/* Ends the process, where the driver that is imitated would crash. */
_Noreturn void crash(const char *cause);

/* Zeroed memory. */
void *allocate(size_t size);
