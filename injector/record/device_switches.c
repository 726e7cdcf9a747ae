#include "record/device_switches.h"

/* Going back to a device undoes the switch that left it, and every switch since. */
static bool device_restore(struct thread_state *thread, int device, struct site_record *site)
{
    for (unsigned index = thread->switch_count; index-- > 0;) {
        const struct device_switch *undone = &thread->switches[index];

        if (undone->from != device)
            continue;
        if (undone->site->flags & SITE_SAVED_DEVICE)
            site->flags |= SITE_RESTORES_DEVICE;
        while (thread->switch_count > index) {
            struct site_record *switched =
                entries_current(thread->switches[--thread->switch_count].site);

            if (switched)
                entries_count_held(switched, &switched->counts.released);
        }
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
        entries_count_held(site, &site->counts.acquired);
        if (thread->knows_device)
            site->flags |= SITE_SAVED_DEVICE;
    }
    if (succeeded)
        thread->device = device;
    thread->knows_device = false;
}

void device_switches_note(struct thread_state *thread, const struct call *call,
                          struct site_record *site, bool succeeded)
{
    unsigned function = call->symbol->function;

    thread->pops +=
        (function == FN_cuCtxPopCurrent) - (function == FN_cuCtxPushCurrent && succeeded);
    if (function == FN_cuCtxPopCurrent &&
        (site->counts.calls == 1 || thread->pops > site->counts.most_pops))
        site->counts.most_pops = thread->pops;
    if (function == FN_cudaGetDevice)
        thread->knows_device = true;
    else if (function == FN_cudaSetDevice)
        device_set(thread, (int)call_integer(call, 0), site, succeeded);
}
