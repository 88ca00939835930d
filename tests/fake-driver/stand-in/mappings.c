/*
 * A mapping is separate memory, wrapped in a buffer of its own. The map is a copy into it. The unmap is a copy back, and
 * then a native kernel that takes the memory away. Its addresses are never used again, so every late access faults.
 */
#include "stand-in.h"
#include <sys/mman.h>

struct pages {
    void *address;
    size_t size;
};

struct mapping {
    cl_mem memory;
    cl_map_flags flags;
    bool is_image;
    size_t origin[3]; /* For a buffer, the first is the offset. */
    size_t region[3];
    struct pages pages;
    cl_mem wrapper;
    cl_event filled;
    struct mapping *next;
};

/* The arguments that every command has. */
struct command {
    cl_command_queue queue;
    cl_uint count;
    const cl_event *waits;
    cl_event *event;
};

static struct mapping *mappings;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* Any answer of up to 8 bytes; these processors are little-endian. */
static uint64_t ask(cl_mem memory, cl_mem_info name) {
    uint64_t value = 0;
    NEXT(clGetMemObjectInfo)(memory, name, sizeof value, &value, NULL);
    return value;
}

/* PoCL 3.1 frees a failed event while others still point to it, so an event of ours is kept unless it completes. */
static void release_if_complete(cl_event event, cl_int status, void *unused) {
    if (status == CL_COMPLETE) {
        NEXT(clReleaseEvent)(event);
    }
}

static void let_go(cl_event event) {
    NEXT(clSetEventCallback)(event, CL_COMPLETE, release_if_complete, NULL);
}

static void hand_out(const struct command *command, cl_event event, cl_command_type type) {
    if (command->event) {
        NEXT(clRetainEvent)(event);
        note(event, COMMAND_TYPE, type);
        *command->event = event;
    }
}

static void do_nothing(void *unused) {}

static void take_away(void *argument) {
    const struct pages *pages = argument;
    mmap(pages->address, pages->size, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

static void add(struct mapping *mapping) {
    pthread_mutex_lock(&lock);
    mapping->next = mappings;
    mappings = mapping;
    pthread_mutex_unlock(&lock);
}

/* Takes the object's mapping at this address out of the list; for no address, any of its mappings. */
static struct mapping *take(cl_mem memory, const void *address) {
    pthread_mutex_lock(&lock);
    struct mapping **link = &mappings;
    while (*link && ((*link)->memory != memory || (address && (*link)->pages.address != address))) {
        link = &(*link)->next;
    }
    struct mapping *found = *link;
    if (found) {
        *link = found->next;
    }
    pthread_mutex_unlock(&lock);
    return found;
}

cl_uint count_mappings(cl_mem memory) {
    cl_uint count = 0;
    pthread_mutex_lock(&lock);
    for (struct mapping *mapping = mappings; mapping; mapping = mapping->next) {
        count += mapping->memory == memory;
    }
    pthread_mutex_unlock(&lock);
    return count;
}

static void discard(struct mapping *mapping) {
    NEXT(clReleaseMemObject)(mapping->wrapper);
    let_go(mapping->filled);
    free(mapping);
}

static void end_mappings_of(cl_mem deleted, void *unused) {
    for (struct mapping *mapping; (mapping = take(deleted, NULL));) {
        take_away(&mapping->pages);
        discard(mapping);
    }
}

static cl_int check_flags(cl_mem memory, cl_map_flags flags) {
    const cl_map_flags writes = CL_MAP_WRITE | CL_MAP_WRITE_INVALIDATE_REGION;
    if ((flags & ~(CL_MAP_READ | writes)) ||
        ((flags & CL_MAP_WRITE_INVALIDATE_REGION) && flags != CL_MAP_WRITE_INVALIDATE_REGION)) {
        return CL_INVALID_VALUE;
    }
    cl_mem_flags access = ask(memory, CL_MEM_FLAGS);
    bool is_forbidden = (access & CL_MEM_HOST_NO_ACCESS) || ((access & CL_MEM_HOST_READ_ONLY) && (flags & writes)) ||
                        ((access & CL_MEM_HOST_WRITE_ONLY) && (flags & CL_MAP_READ));
    return is_forbidden ? CL_INVALID_OPERATION : CL_SUCCESS;
}

/* Gives the mapping its memory, and enqueues the copy into it, which checks the rest of the arguments. */
static cl_int fill(const struct command *command, struct mapping *mapping) {
    struct pages *pages = &mapping->pages;
    pages->address = mmap(NULL, pages->size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages->address == MAP_FAILED) {
        return CL_INVALID_VALUE;
    }
    cl_context context = (cl_context)ask(mapping->memory, CL_MEM_CONTEXT);
    mapping->wrapper = NEXT(clCreateBuffer)(context, CL_MEM_USE_HOST_PTR, pages->size, pages->address, NULL);
    cl_int status = CL_INVALID_VALUE;
    if (mapping->wrapper && mapping->is_image) {
        status = NEXT(clEnqueueCopyImageToBuffer)(command->queue, mapping->memory, mapping->wrapper, mapping->origin,
                                                  mapping->region, 0, command->count, command->waits, &mapping->filled);
    } else if (mapping->wrapper) {
        status = NEXT(clEnqueueCopyBuffer)(command->queue, mapping->memory, mapping->wrapper, mapping->origin[0], 0,
                                           pages->size, command->count, command->waits, &mapping->filled);
    }
    if (status != CL_SUCCESS) {
        NEXT(clReleaseMemObject)(mapping->wrapper);
        munmap(pages->address, pages->size);
    }
    return status;
}

static void *map(const struct command *command, struct mapping wanted, cl_bool blocking, cl_int *status_ret) {
    cl_int status = check_flags(wanted.memory, wanted.flags);
    if (status == CL_SUCCESS) {
        status = fill(command, &wanted);
    }
    if (status == CL_SUCCESS) {
        hand_out(command, wanted.filled, wanted.is_image ? CL_COMMAND_MAP_IMAGE : CL_COMMAND_MAP_BUFFER);
        NEXT(clSetMemObjectDestructorCallback)(wanted.memory, end_mappings_of, NULL);
        status = blocking ? NEXT(clWaitForEvents)(1, &wanted.filled) : CL_SUCCESS;
        add(memcpy(allocate(sizeof wanted), &wanted, sizeof wanted));
    }
    if (status_ret) {
        *status_ret = status;
    }
    return status == CL_SUCCESS ? wanted.pages.address : NULL;
}

/* Such an object is mapped in the user's own memory, on any device. */
static bool uses_host_pointer(cl_mem memory) {
    return ask(memory, CL_MEM_FLAGS) & CL_MEM_USE_HOST_PTR;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset,
                         size_t size, cl_uint count, const cl_event *waits, cl_event *event, cl_int *status) {
    if (uses_host_pointer(buffer) || ask(buffer, CL_MEM_TYPE) != CL_MEM_OBJECT_BUFFER) {
        return NEXT(clEnqueueMapBuffer)(queue, buffer, blocking, flags, offset, size, count, waits, event, status);
    }
    struct mapping wanted = {.memory = buffer, .flags = flags, .origin = {offset}, .pages.size = size};
    return map(&(struct command){queue, count, waits, event}, wanted, blocking, status);
}

void *clEnqueueMapImage(cl_command_queue queue, cl_mem image, cl_bool blocking, cl_map_flags flags, const size_t *origin,
                        const size_t *region, size_t *row_pitch, size_t *slice_pitch, cl_uint count,
                        const cl_event *waits, cl_event *event, cl_int *status) {
    cl_mem_object_type type = ask(image, CL_MEM_TYPE);
    bool has_slices =
        type == CL_MEM_OBJECT_IMAGE3D || type == CL_MEM_OBJECT_IMAGE2D_ARRAY || type == CL_MEM_OBJECT_IMAGE1D_ARRAY;
    size_t pixel = 0;
    NEXT(clGetImageInfo)(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, NULL);
    bool driver_refuses = !pixel || !origin || !region || !row_pitch || (has_slices && !slice_pitch);
    if (uses_host_pointer(image) || driver_refuses) {
        return NEXT(clEnqueueMapImage)(queue, image, blocking, flags, origin, region, row_pitch, slice_pitch, count,
                                       waits, event, status);
    }
    *row_pitch = region[0] * pixel;
    if (slice_pitch) {
        size_t rows = type == CL_MEM_OBJECT_IMAGE1D_ARRAY ? 1 : region[1];
        *slice_pitch = has_slices ? *row_pitch * rows : 0;
    }
    struct mapping wanted = {.memory = image, .flags = flags, .is_image = true};
    memcpy(wanted.origin, origin, sizeof wanted.origin);
    memcpy(wanted.region, region, sizeof wanted.region);
    wanted.pages.size = *row_pitch * region[1] * region[2];
    return map(&(struct command){queue, count, waits, event}, wanted, blocking, status);
}

static cl_int write_back(const struct command *command, const struct mapping *mapping, cl_event *written) {
    if (mapping->flags == CL_MAP_READ || status_of(mapping->filled) < 0) {
        return NEXT(clEnqueueNativeKernel)(command->queue, do_nothing, NULL, 0, 0, NULL, NULL, command->count,
                                           command->waits, written);
    }
    if (mapping->is_image) {
        return NEXT(clEnqueueCopyBufferToImage)(command->queue, mapping->wrapper, mapping->memory, 0, mapping->origin,
                                                mapping->region, command->count, command->waits, written);
    }
    return NEXT(clEnqueueCopyBuffer)(command->queue, mapping->wrapper, mapping->memory, 0, mapping->origin[0],
                                     mapping->pages.size, command->count, command->waits, written);
}

static bool share_a_context(cl_command_queue queue, cl_mem memory) {
    cl_context context = NULL;
    NEXT(clGetCommandQueueInfo)(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    return context == (cl_context)ask(memory, CL_MEM_CONTEXT);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem memory, void *pointer, cl_uint count,
                               const cl_event *waits, cl_event *event) {
    struct mapping *mapping = pointer && share_a_context(queue, memory) ? take(memory, pointer) : NULL;
    if (!mapping) {
        return NEXT(clEnqueueUnmapMemObject)(queue, memory, pointer, count, waits, event);
    }
    struct command command = {queue, count, waits, event};
    cl_event written, taken;
    cl_int status = write_back(&command, mapping, &written);
    if (status != CL_SUCCESS) {
        add(mapping);
        return status;
    }
    /* The map may be on another queue, and must not run into memory that is gone. */
    cl_event before[] = {written, mapping->filled};
    cl_uint pending = status_of(mapping->filled) > CL_COMPLETE ? 2 : 1;
    status = NEXT(clEnqueueNativeKernel)(queue, take_away, &mapping->pages, sizeof mapping->pages, 0, NULL, NULL, pending,
                                         before, &taken);
    if (status == CL_SUCCESS) {
        hand_out(&command, taken, CL_COMMAND_UNMAP_MEM_OBJECT);
        let_go(taken);
    }
    let_go(written);
    discard(mapping);
    return status;
}
