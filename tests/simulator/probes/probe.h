/* Probes print what a device answers. ../recorded/ holds the answers of an H200. */
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#define SHOW(expression) printf("%s -> %lld\n", #expression, (long long)(expression))

/* Shows a call and then one of its outputs. */
#define SHOW_BOTH(call, output) (SHOW(call), SHOW(output))

/* Defines a probe, which `probe NAME` runs in a process of its own. */
#define PROBE(name)                                                                                \
    void probe_##name(void);                                                                       \
    void probe_##name(void)

constexpr int MIB = 1 << 20;

#ifdef __cplusplus
extern "C" {
#endif

extern const void *const empty_kernel;
extern const void *const kernel_of_three; /* a char, a pointer and a double */
extern const void *const device_table;    /* of 4 ints */
extern const void *const constant_value;
int *managed_value(void);
void launch_empty(unsigned blocks, unsigned threads, size_t shared_bytes, cudaStream_t stream);

void *device_bytes(size_t size);
void *pinned_bytes(size_t size);
int device_int(const void *address, int index);
cudaStream_t new_stream(unsigned flags);
cudaEvent_t new_event(void);
int capture_status(cudaStream_t stream);

/* Holds `stream` in a host function until open_gate(). */
void close_gate(cudaStream_t stream);
void open_gate(void);

#ifdef __cplusplus
}
#endif
