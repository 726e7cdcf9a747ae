/* Stream capture, and the calls that it forbids. Each admit function returns 0, or the status
 * with which hardware refuses the call, and invalidates the captures that hardware does. */
#pragma once

#include "state/stream.h"

struct capture {
    LIST_ENTRY(capture) link;
    uint64_t id;
    uint64_t graph;
    bool owns_graph;
    uint64_t thread;
    int mode;
    bool is_invalid;
    struct handle_list streams; /* the first is where it began */
};

/* NULL once it has ended. */
struct capture *capture_find(uint64_t id);

void capture_invalidate(struct capture *capture);

/* Invalidates the capture that `stream` is in, if any, and returns `status`. */
int capture_fail(const struct stream *stream, int status);

int capture_admit_work(const struct stream *stream);
int capture_admit_wait(const struct stream *stream);
int capture_admit_context_wait(const struct context *context);

/* For a call such as cudaMalloc, which a graph could not repeat. */
int capture_admit_unsafe_call(const struct host_thread *thread);

/* Adds a node to the graph that `stream` is capturing. */
void capture_add(struct stream *stream, const struct work *work);

/* Makes later work on `stream` part of a capture, after `nodes`. Returns a status. */
int capture_join(struct stream *stream, uint64_t id, const struct handle_list *nodes);

/* For a stream that is being destroyed. */
void capture_forget_stream(struct stream *stream);
