/* What a model is given: one call, and the state that its flags asked for.
 *
 * A model is a function model_<name>() for a [model <name>] of catalog/traits/simulator_*.ini. It
 * runs inside the monitor and returns a status of the call's own library. The runtime's and the
 * driver's form of a call mostly agree in the order of their arguments and in their codes. */
#pragma once

#include "call.h"
#include "catalog_layouts.h"

struct request {
    const struct call *call;
    struct host_thread *thread;
    struct context *context; /* with the flag `context`, `stream` or `work` */
    struct stream *stream;   /* with the flag `stream` or `work` */
    bool is_nested;          /* a model has made it, through the vendor's library */
};

/* Results that are no status. */
constexpr int UNMODELLED = -1;
constexpr int DECLINED = -2;

/* The commonest codes of the runtime and the driver. */
constexpr int INVALID_VALUE = STATUS_cudaErrorInvalidValue;
constexpr int OUT_OF_MEMORY = STATUS_cudaErrorMemoryAllocation;
constexpr int INVALID_DEVICE = STATUS_cudaErrorInvalidDevice;
constexpr int INVALID_CONTEXT = STATUS_CUDA_ERROR_INVALID_CONTEXT;
constexpr int INVALID_HANDLE = STATUS_cudaErrorInvalidResourceHandle;
constexpr int NOT_READY = STATUS_cudaErrorNotReady;

#define MODEL(name, flags) int model_##name(struct request *request);
#include "simulator_models.def"
#undef MODEL

static inline unsigned argument_count(const struct request *request)
{
    return request->call->symbol->parameter_count;
}

/* Argument `index`, or 0 in a form of the call that has fewer. */
static inline uint64_t argument(const struct request *request, unsigned index)
{
    return index < argument_count(request) ? call_integer(request->call, index) : 0;
}

static inline int argument_int(const struct request *request, unsigned index)
{
    return (int)argument(request, index);
}

static inline void *argument_pointer(const struct request *request, unsigned index)
{
    return (void *)(uintptr_t)argument(request, index);
}

static inline const struct parameter *request_parameter(const struct request *request,
                                                        unsigned index)
{
    return symbol_parameter(request->call->symbol, index);
}

static inline enum function_id request_function(const struct request *request)
{
    return request->call->symbol->function;
}

static inline const struct library *request_library(const struct request *request)
{
    return function_library(call_function(request->call));
}

static inline bool request_is_driver(const struct request *request)
{
    return call_function(request->call)->library == LIBRARY_DRIVER;
}

/* The version whose struct layouts the call uses. */
static inline enum cuda_version request_version(const struct request *request)
{
    return request->call->symbol->versions == CUDA_12 ? CUDA_12 : CUDA_13;
}

/* Whether the symbol ends in _ptsz or _ptds, so that its default stream is the thread's own. */
static inline bool request_is_per_thread(const struct request *request)
{
    const char *suffix = strrchr(catalog_text(request->call->symbol->name), '_');

    return suffix && suffix[1] == 'p' && suffix[2] == 't';
}

/* The index of the first argument that is a `kind`, or -1. */
static inline int request_find(const struct request *request, enum resource_kind kind)
{
    return symbol_find_resource(request->call->symbol, kind);
}

/* Stores `value` through output `index`, and returns the call's status: NULL is a bad value. */
static inline int reply(const struct request *request, unsigned index, uint64_t value)
{
    if (!argument(request, index))
        return request_library(request)->bad_value;
    call_store(request->call, index, value);
    return 0;
}

/* The same for an output that is optional, or that this form of the call lacks. */
static inline void reply_if_asked(const struct request *request, unsigned index, uint64_t value)
{
    if (argument(request, index))
        call_store(request->call, index, value);
}

/* The same for a `void *` output that takes `size` bytes. */
static inline int reply_bytes(const struct request *request, unsigned index, const void *bytes,
                              size_t size)
{
    if (!argument(request, index))
        return request_library(request)->bad_value;
    memcpy(argument_pointer(request, index), bytes, size);
    return 0;
}
