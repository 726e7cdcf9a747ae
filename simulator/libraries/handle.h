/* A handle of cuBLAS, cuSPARSE, cuSOLVER, cuDNN, cuFFT or cuRAND. */
#pragma once

#include "state/stream.h"

constexpr int HANDLE_SETTINGS = 16;

/* The answer to every question about the size of a workspace. */
constexpr int WORKSPACE_SIZE = 256;

struct library_handle {
    struct object object;
    uint64_t stream;
    struct setting {
        const char *name; /* what follows Set or Get in the function's name */
        uint64_t value;
    } settings[HANDLE_SETTINGS];
    struct generator {
        int type;
        uint64_t seed, offset;
        uint64_t position; /* how many values it has made since those were set */
        bool is_set_up;
        void *on_host; /* NULL, or the vendor's own, which then makes the values */
    } generator;       /* for cuRAND */
};

/* A descriptor that the vendor cannot make without a device. */
struct library_descriptor {
    struct object object;
    struct handle_list tensors; /* the addresses in a variant pack of cuDNN */
};

/* The handle in the call's first argument, or NULL. */
struct library_handle *library_handle_of(const struct request *request);

/* The status with which the library refuses a handle that is none. */
int library_handle_refusal(const struct request *request);

/* What the library says when a capture refuses its work, or else its wait for that work. */
int library_capture_refusal(const struct request *request, bool is_launching);

/* Whether its pointer mode puts scalars on the device. */
bool library_handle_has_device_scalars(const struct library_handle *handle);

/* Makes the handle that the call acquires, and stores it through the first argument. */
struct library_handle *library_handle_create(const struct request *request);

/* The stream in the call's arguments, or else the handle's. NULL if it has been destroyed. */
struct stream *library_handle_stream(const struct request *request,
                                     const struct library_handle *handle);
