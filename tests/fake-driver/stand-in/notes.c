/* Notes on objects, by address, and what the other files share. */
#include "stand-in.h"
#include <stdio.h>

enum { BUCKETS = 4093 };

static struct entry {
    const void *object;
    uint64_t notes[NOTES];
    struct entry *next;
} *buckets[BUCKETS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* The link that points to the object's entry, or the null link where it would go. */
static struct entry **link_to(const void *object) {
    struct entry **link = &buckets[(uintptr_t)object % BUCKETS];
    while (*link && (*link)->object != object) {
        link = &(*link)->next;
    }
    return link;
}

uint64_t noted(const void *object, enum note note) {
    pthread_mutex_lock(&lock);
    struct entry *entry = *link_to(object);
    uint64_t value = entry ? entry->notes[note] : 0;
    pthread_mutex_unlock(&lock);
    return value;
}

void note(const void *object, enum note note, uint64_t value) {
    pthread_mutex_lock(&lock);
    struct entry **link = link_to(object);
    if (!*link) {
        *link = allocate(sizeof **link);
        (*link)->object = object;
    }
    (*link)->notes[note] = value;
    pthread_mutex_unlock(&lock);
}

/* fake.c reports each new object, since it may have the address of a dead one. */
void stand_in_created(const void *object) {
    pthread_mutex_lock(&lock);
    struct entry **link = link_to(object);
    struct entry *dead = *link;
    if (dead) {
        *link = dead->next;
        free(dead);
    }
    pthread_mutex_unlock(&lock);
}

cl_int answer(const void *bytes, size_t size, size_t room, void *value, size_t *size_ret) {
    if (value && room < size) {
        return CL_INVALID_VALUE;
    }
    if (value) {
        memcpy(value, bytes, size);
    }
    if (size_ret) {
        *size_ret = size;
    }
    return CL_SUCCESS;
}

void crash(const char *cause) {
    fprintf(stderr, "stand-in GPU: NVIDIA's driver crashes on %s\n", cause);
    abort();
}

void *allocate(size_t size) {
    void *memory = calloc(1, size);
    if (!memory) {
        perror("stand-in GPU");
        abort();
    }
    return memory;
}
