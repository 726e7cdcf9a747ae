/* Makes the record of a failure, hands it to the handler and applies the check's policy. */
#include "statuses.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

/* Defined by the injector, where there is one. A sweep learns from it that a fault was noticed. */
__attribute__((weak, visibility("default"))) void gf_note_checked(const char *library, int code);

static gf_handler *_Atomic process_handler = gf_print_failure;
static thread_local bool in_handler;
static thread_local struct gf_failure last_failure;

gf_handler *gf_set_handler(gf_handler *handler)
{
    /* A test framework's assertion may have left the previous handler by longjmp(). */
    in_handler = false;
    return atomic_exchange(&process_handler, handler ? handler : gf_print_failure);
}

const struct gf_failure *gf_last_failure(void)
{
    return last_failure.code ? &last_failure : nullptr;
}

static void handle(const struct gf_failure *failure)
{
    gf_handler *handler = atomic_load(&process_handler);

    if (in_handler) {
        gf_print_failure(failure);
        return;
    }
    in_handler = true;
    handler(failure);
    in_handler = false;
}

static void apply_policy(enum gf_policy_ policy, const struct gf_failure *failure)
{
    switch (policy) {
    case gf_continues_:
        break;
    case gf_leaves_:
        last_failure = *failure;
        break;
    case gf_aborts_:
        /* abort() would lose what a handler printed. Flushing every stream could wait for good on
         * one that another thread is reading. */
        fflush(stdout);
        abort();
    case gf_exits_:
        exit(EXIT_FAILURE);
    }
}

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

void gf_report_(const struct gf_site_ *site, unsigned code, const char *text,
                const struct gf_context *context, struct gf_failure *first)
{

    struct gf_failure failure = {
        .text = or_empty(text),
        .call = or_empty(site->call),
        .file = or_empty(site->file),
        .line = site->line,
        .function = or_empty(site->function),
        .context = context ? *context : gf_get_context(),
    };

    gf_identify_status_(&failure, site->library, code);
    if (gf_note_checked)
        gf_note_checked(failure.library, failure.code);
    handle(&failure);
    if (first && first->code == 0)
        *first = failure;
    apply_policy(site->policy, &failure);
}
