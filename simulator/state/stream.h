/* Streams, and the three names of the default one. */
#pragma once

#include "state/context.h"
#include "state/queue.h"

enum stream_sync { STREAM_BLOCKING, STREAM_NON_BLOCKING, STREAM_LEGACY };

/* The values of cudaStreamLegacy and cudaStreamPerThread. */
constexpr int STREAM_HANDLE_LEGACY = 1;
constexpr int STREAM_HANDLE_PER_THREAD = 2;

constexpr int STREAM_ATTRIBUTES = 16;
constexpr int STREAM_ATTRIBUTE_BYTES = 64;

struct stream {
    struct object object;
    enum stream_sync sync;
    int priority;
    uint64_t launch_serial, launch_ns;
    struct capture *capture;  /* NULL unless it is capturing */
    struct handle_list nodes; /* those that the next captured work depends on */
    unsigned char (*attributes)[STREAM_ATTRIBUTE_BYTES]; /* NULL until one is asked for */
};

/* Under `handle`, or under a fresh one if that is 0. */
struct stream *stream_create(uint64_t handle, struct context *context, enum stream_sync sync);

/* NULL if there is no such stream. The default streams are those of `request->context`. */
struct stream *stream_find(const struct request *request, uint64_t handle);

/* Fills `request->stream` from the call's stream argument, or with its default stream. */
int stream_require(struct request *request);

/* Gives `work` to the stream's capture or to its queue, or refuses it as a capture demands. */
int stream_submit(struct stream *stream, struct work *work);

/* The same for work that takes time on hardware. */
int stream_launch(struct stream *stream, struct work *work);

/* Leaves the monitor until the stream's work is done, or refuses as a capture demands. */
int stream_await(struct stream *stream);
