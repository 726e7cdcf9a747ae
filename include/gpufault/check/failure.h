/* The record of a failed check, where it goes, and the context that it carries.
 * Include <gpufault/check.h> instead of this. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Exported, so that the modules of a program share one handler and one context. */
#pragma GCC visibility push(default)

/* Where in a distributed job a failure happened. Each part is optional. */
struct gf_context {
    bool has_rank;
    bool has_communicator;
    int rank;
    uint64_t communicator; /* a hash that names it */
    char description[256]; /* empty if there is none; a longer text is cut, and ends in "..." */
};

/* No text is NULL. A copy is valid while the code that failed stays loaded. */
struct gf_failure {
    const char *library; /* "runtime", "driver", "cublas", "curand", "nccl", ... */
    int code;
    const char *name; /* "cudaErrorMemoryAllocation" */
    const char *text; /* "out of memory"; empty if the vendor gives none */
    const char *call; /* as typed */
    const char *file;
    int line;
    const char *function;
    bool out_of_memory;
    bool context_lost; /* a sticky error: this process can use the device no more */
    struct gf_context context;
};

/* Receives each failure, on the thread that failed, before the policy acts. It must not throw. A
 * check that fails inside it goes to gf_print_failure(). */
typedef void gf_handler(const struct gf_failure *failure);

/* Replaces the handler of the process and returns the previous one. NULL restores the default. */
gf_handler *gf_set_handler(gf_handler *handler);

/* The default handler: one line in one write to stderr, with no use of the heap. */
void gf_print_failure(const struct gf_failure *failure);

/* Writes that line, with no newline, as snprintf() does, and returns its full length. */
size_t gf_format_failure(const struct gf_failure *failure, char *buffer, size_t size);

/* The failure on which GF_CHECK_RETURN or GF_CHECK_GOTO last left on this thread, or NULL. Other
 * checks, such as those of the clean-up, do not replace it. Like errno, success does not clear it.
 */
const struct gf_failure *gf_last_failure(void);

/* The calling thread's context, which its failures carry. The description is copied. */
void gf_set_rank(int rank);
void gf_set_communicator(uint64_t hash);
void gf_set_description(const char *description);

/* To save and restore the whole of it. NULL clears it. */
struct gf_context gf_get_context(void);
void gf_set_context(const struct gf_context *context);

/* Copies `description`, which may be NULL, into a context of your own. */
void gf_context_describe(struct gf_context *context, const char *description);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif
