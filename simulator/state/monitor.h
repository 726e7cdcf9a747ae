/* The one lock around the simulated device, with the threads and the heap that it uses. */
#pragma once

#include <stddef.h>
#include <stdint.h>

void monitor_start(void);
void monitor_enter(void);
void monitor_leave(void);

/* Leaves the monitor until the next monitor_wake(). Objects may be destroyed meanwhile. */
void monitor_wait(void);
void monitor_wake(void);

/* Starts a detached thread, outside the monitor, that takes none of the program's signals. */
void monitor_spawn(void *(*body)(void *), void *data);

/* Changes in the child of a fork, which has none of the spawned threads. */
unsigned monitor_generation(void);

uint64_t monitor_clock_ns(void);

/* Stops the process, with a sentence about the simulated device. */
[[noreturn, gnu::format(printf, 1, 2)]] void monitor_stop(const char *format, ...);

/* Stops the process: a shortage on the host must not pass for an answer of the device. */
[[noreturn]] void monitor_give_up(const char *lacking);

/* calloc(), realloc() and a copy on the heap, which give up instead of failing. */
void *heap_zeroed(size_t size);
void *heap_resize(void *memory, size_t size);
void *heap_copy(const void *memory, size_t size);
