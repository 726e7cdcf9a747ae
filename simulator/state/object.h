/* Everything that a program holds by a handle. A handle is a number that is never used twice, so
 * a stale or wild one is refused instead of followed. */
#pragma once

#include "catalog.h"

#include <sys/queue.h>

/* Kinds of object that are no resource of the catalog. */
enum {
    OBJECT_NODE = RESOURCE_COUNT,
    OBJECT_KERNEL,
    OBJECT_VARIABLE,
    OBJECT_REGISTRATION,
    OBJECT_REDUCTION,
    OBJECT_LINK,
    OBJECT_DROPOUT,
};

/* The first member of each object's own struct. */
struct object {
    uint64_t handle;
    unsigned kind;
    bool adopted; /* made by a real device, which alone knows its settings */
    struct context *context;
    void (*dispose)(void *object); /* optional; frees what the object owns */
    LIST_ENTRY(object) in_context;
};

/* A zeroed object of `size` bytes that ends with `context`, which may be NULL. */
void *object_create(unsigned kind, size_t size, struct context *context);

/* The same under `handle`, unless that is 0. It replaces any object of that kind and handle. */
void *object_create_as(uint64_t handle, unsigned kind, size_t size, struct context *context);

/* A fresh handle that fits in an int. */
uint64_t object_small_handle(void);

/* NULL if there is no such live object. */
void *object_find(uint64_t handle, unsigned kind);

/* Whether object_create() ever returned this handle. */
bool object_was_issued(uint64_t handle);

void object_destroy(void *object);

/* False if there is no such live object. */
bool object_destroy_handle(uint64_t handle, unsigned kind);
