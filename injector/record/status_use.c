#include "record/status_use.h"

#include "arch/caller_code.h"
#include "stack/unwind.h"

void status_use_describe(const struct site *site, struct event_record *event)
{
    static const unsigned bits[] = {
        [STATUS_USE_DROPPED] = STATUS_DROPPED,
        [STATUS_USE_STORED] = STATUS_STORED,
        [STATUS_USE_TESTED] = STATUS_TESTED,
    };
    const uintptr_t *returns;
    size_t count = site_frames(site, &returns);
    enum status_use use = status_use_at(returns, count);

    event->detail |= bits[use];
    while (use != STATUS_USE_KEPT && status_use_at(returns, event->passing_frames + 1) != use)
        event->passing_frames++;
    for (size_t frame = 1; frame < count && frame < DROP_DEPTH_LIMIT; frame++)
        if (*code_place_of(returns[frame]).path &&
            status_use_at(returns + frame, count - frame) == STATUS_USE_DROPPED)
            event->dropping_frames |= 1 << frame;
}

unsigned status_use_outermost_loop(const struct site *site)
{
    const uintptr_t *returns;

    for (size_t count = site_frames(site, &returns); count > 0; count--) {
        const char *module = code_place_of(returns[count - 1]).path;

        if (*module && !module_is_c_library(module) && call_may_be_in_loop(returns[count - 1]))
            return count;
    }
    return 0;
}
