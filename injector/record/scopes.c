#include "record/scopes.h"

constexpr int OPEN_CAPTURE_LIMIT = 64;

static struct {
    struct site_record *_Atomic site; /* NULL while the element is free */
    _Atomic uint64_t stream;
} captures[OPEN_CAPTURE_LIMIT];

void scopes_start(void)
{
    memset(captures, 0, sizeof captures);
}

static void capture_begin(uint64_t stream, struct site_record *site)
{
    for (unsigned index = 0; index < OPEN_CAPTURE_LIMIT; index++) {
        struct site_record *none = nullptr;

        if (atomic_compare_exchange_strong(&captures[index].site, &none, site)) {
            captures[index].stream = stream;
            count_one(&site->counts.acquired);
            return;
        }
    }
}

static void capture_end(uint64_t stream)
{
    for (unsigned index = 0; index < OPEN_CAPTURE_LIMIT; index++) {
        struct site_record *site = captures[index].site;

        if (site && captures[index].stream == stream) {
            captures[index].stream = 0;
            captures[index].site = nullptr;
            count_one(&site->counts.released);
            return;
        }
    }
}

static void group_begin(struct thread_state *thread, struct site_record *site)
{
    if (thread->group_depth++ == 0) {
        thread->group = site;
        count_one(&site->counts.acquired);
    }
}

static void group_end(struct thread_state *thread)
{
    if (thread->group_depth > 0 && --thread->group_depth == 0)
        count_one(&thread->group->counts.released);
}

/* Going back to a device undoes the switch that left it, and every switch since. */
static bool device_restore(struct thread_state *thread, int device, struct site_record *site)
{
    for (unsigned index = thread->switch_count; index-- > 0;) {
        const struct device_switch *undone = &thread->switches[index];

        if (undone->from != device)
            continue;
        if (undone->site->flags & SITE_SAVED_DEVICE)
            site->flags |= SITE_RESTORES_DEVICE;
        while (thread->switch_count > index)
            count_one(&thread->switches[--thread->switch_count].site->counts.released);
        return true;
    }
    return false;
}

static void device_set(struct thread_state *thread, int device, struct site_record *site,
                       bool succeeded)
{
    if (device == thread->device) {
        /* The second half of a guard that had no need to switch. */
        if (thread->knows_device)
            site->flags |= SITE_RESTORES_DEVICE;
        return;
    }
    if (!device_restore(thread, device, site) && succeeded &&
        thread->switch_count < OPEN_SWITCH_LIMIT) {
        thread->switches[thread->switch_count++] = (struct device_switch){site, thread->device};
        count_one(&site->counts.acquired);
        if (thread->knows_device)
            site->flags |= SITE_SAVED_DEVICE;
    }
    if (succeeded)
        thread->device = device;
    thread->knows_device = false;
}

/* An end that was attempted counts, whatever it answered. */
void scopes_note(struct thread_state *thread, const struct call *call, struct site_record *site,
                 bool succeeded)
{
    uint64_t traits = call_function(call)->traits;
    unsigned function = call->symbol->function;

    if ((traits & TRAIT_BEGINS_CAPTURE) && succeeded)
        capture_begin(call_integer(call, 0), site);
    else if (traits & TRAIT_ENDS_CAPTURE)
        capture_end(call_integer(call, 0));
    else if (function == FN_ncclGroupStart && succeeded)
        group_begin(thread, site);
    else if (function == FN_ncclGroupEnd)
        group_end(thread);
    else if (function == FN_cudaGetDevice)
        thread->knows_device = true;
    else if (function == FN_cudaSetDevice)
        device_set(thread, (int)call_integer(call, 0), site, succeeded);
}
