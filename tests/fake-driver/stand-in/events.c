/*
 * Event callbacks come from one thread, and a failed command's has the status 0. The thread polls, because PoCL never
 * calls back for a failed command.
 */
#include "stand-in.h"
#include <unistd.h>

enum { POLL_MICROSECONDS = 200 };

struct watch {
    cl_event event;
    cl_int awaited;
    void (*notify)(cl_event, cl_int, void *);
    void *data;
    struct watch *next;
};

/* Only the watching thread removes, and the others only append. */
static struct watch *watches;
static struct watch **last_link = &watches;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t added = PTHREAD_COND_INITIALIZER;

cl_int status_of(cl_event event) {
    cl_int status = CL_QUEUED;
    NEXT(clGetEventInfo)(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
    return status;
}

/* Called with the lock, which it gives up during each callback. */
static void deliver_those_due(void) {
    struct watch **link = &watches;
    while (*link) {
        struct watch *watch = *link;
        cl_int status = status_of(watch->event);
        if (status > watch->awaited) {
            link = &watch->next;
            continue;
        }
        *link = watch->next;
        if (!watch->next) {
            last_link = link;
        }
        pthread_mutex_unlock(&lock);
        watch->notify(watch->event, status < 0 ? CL_COMPLETE : watch->awaited, watch->data);
        /* PoCL 3.1 frees a failed event while others still point to it. */
        if (status >= 0) {
            NEXT(clReleaseEvent)(watch->event);
        }
        free(watch);
        pthread_mutex_lock(&lock);
    }
}

static void *watch_for_ever(void *unused) {
    for (;;) {
        pthread_mutex_lock(&lock);
        while (!watches) {
            pthread_cond_wait(&added, &lock);
        }
        deliver_those_due();
        pthread_mutex_unlock(&lock);
        usleep(POLL_MICROSECONDS);
    }
    return NULL;
}

static void start_watching(void) {
    pthread_t thread;
    if (pthread_create(&thread, NULL, watch_for_ever, NULL) != 0) {
        abort();
    }
}

cl_int clSetEventCallback(cl_event event, cl_int awaited, void (*notify)(cl_event, cl_int, void *), void *data) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (!notify || awaited < CL_COMPLETE || awaited > CL_SUBMITTED) {
        return CL_INVALID_VALUE;
    }
    cl_int status = NEXT(clRetainEvent)(event);
    if (status != CL_SUCCESS) {
        return status;
    }
    pthread_once(&once, start_watching);
    struct watch *watch = allocate(sizeof *watch);
    *watch = (struct watch){event, awaited, notify, data, NULL};
    pthread_mutex_lock(&lock);
    *last_link = watch;
    last_link = &watch->next;
    pthread_cond_signal(&added);
    pthread_mutex_unlock(&lock);
    return CL_SUCCESS;
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void *value, size_t *size_ret) {
    cl_command_type type = name == CL_EVENT_COMMAND_TYPE ? noted(event, COMMAND_TYPE) : 0;
    return type ? answer(&type, sizeof type, room, value, size_ret)
                : NEXT(clGetEventInfo)(event, name, room, value, size_ret);
}

cl_int clSetUserEventStatus(cl_event event, cl_int status) {
    cl_int outcome = NEXT(clSetUserEventStatus)(event, status);
    return outcome == CL_INVALID_OPERATION && status_of(event) == CL_COMPLETE ? CL_SUCCESS : outcome;
}
