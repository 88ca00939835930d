/* A migration reads the caller's list again after it has run, and cannot take a sub-buffer or a parent to the host. */
#include "stand-in.h"

struct kept_list {
    const cl_mem *callers;
    size_t size;
    cl_mem copy[];
};

static void read_again(cl_event event, cl_int status, void *data) {
    struct kept_list *list = data;
    if (memcmp(list->callers, list->copy, list->size) != 0) {
        crash("a migration whose list has changed");
    }
    free(list);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                         cl_int *status) {
    cl_mem part = NEXT(clCreateSubBuffer)(parent, flags, type, region, status);
    if (part) {
        note(parent, IS_PART_OR_PARENT, true);
        note(part, IS_PART_OR_PARENT, true);
    }
    return part;
}

cl_int clEnqueueMigrateMemObjects(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                                  cl_mem_migration_flags flags, cl_uint wait_count, const cl_event *waits,
                                  cl_event *event_ret) {
    for (cl_uint index = 0; objects && index < count; index++) {
        if (flags & CL_MIGRATE_MEM_OBJECT_HOST && noted(objects[index], IS_PART_OR_PARENT)) {
            crash("migrating a sub-buffer or its parent to the host");
        }
        if (noted(objects[index], CLAIMED_SIZE)) {
            return CL_MEM_OBJECT_ALLOCATION_FAILURE;
        }
    }
    cl_event event;
    cl_int status = NEXT(clEnqueueMigrateMemObjects)(queue, count, objects, flags, wait_count, waits, &event);
    if (status != CL_SUCCESS) {
        return status;
    }
    size_t size = count * sizeof *objects;
    struct kept_list *list = allocate(sizeof *list + size);
    list->callers = objects;
    list->size = size;
    memcpy(list->copy, objects, size);
    clSetEventCallback(event, CL_COMPLETE, read_again, list);
    if (event_ret) {
        *event_ret = event;
    } else {
        NEXT(clReleaseEvent)(event);
    }
    return CL_SUCCESS;
}
