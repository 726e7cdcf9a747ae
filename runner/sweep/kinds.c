#include "sweep/kinds.h"

#include "model/model.h"

static bool has_trait(const struct target *target, uint64_t traits)
{
    return target->function->traits & traits;
}

static bool is_sticky_code(const struct function *function, int code)
{
    const struct status *status = catalog_find_status(function->library, code);

    return status && status->sticky;
}

static bool plain(const struct target *, unsigned number, struct injection *)
{
    return number == 0;
}

/* A library's own code says nothing of the context, so the rule has to. */
static bool lose_context(const struct target *target, struct injection *injection)
{
    int fatal = function_library(target->function)->fatal;
    bool is_new = !is_sticky_code(target->function, injection->error);

    injection->error = fatal;
    injection->word = is_sticky_code(target->function, fatal) ? nullptr : "fatal";
    return is_new;
}

static bool lost_context(const struct target *target, unsigned number, struct injection *injection)
{
    return number == 0 && has_trait(target, TRAIT_WAIT | TRAIT_COPY) &&
           lose_context(target, injection);
}

/* Code that retries an allocation may take a lost context for a full device. */
static bool lost_at_allocation(const struct target *target, unsigned number,
                               struct injection *injection)
{
    return number == 0 && has_trait(target, TRAIT_ALLOC) && injection->call == 1 &&
           lose_context(target, injection);
}

static bool stays_short(const struct target *target, unsigned number, struct injection *injection)
{
    *injection = (struct injection){injection->call, "oom", target->function->full_device, "stays"};
    return number == 0 && has_trait(target, TRAIT_ALLOC);
}

/* After main(), the plain trial has the runtime unloading. */
static bool likeliest(const struct target *target, unsigned number, struct injection *injection)
{
    injection->error = target->function->errors[0];
    return number == 0 && injection->error != target->error;
}

static bool fails_later(const struct target *target, unsigned number, struct injection *injection)
{
    bool is_collective = has_trait(target, TRAIT_COLLECTIVE);

    injection->error =
        is_collective ? STATUS_ncclRemoteError : function_library(target->function)->fatal;
    injection->option = "async";
    return number == 0 && !(target->flags & SITE_IN_CAPTURE) &&
           (is_collective ? target->rank != NO_RANK || (target->flags & SITE_HAS_PEERS)
                          : target->is_waited_for);
}

static bool rank_dies(const struct target *target, unsigned number, struct injection *injection)
{
    injection->word = "kill";
    return number == 0 && has_trait(target, TRAIT_COLLECTIVE) && target->is_last_rank;
}

static bool not_ready(const struct target *target, unsigned number, struct injection *injection)
{
    injection->call = target->early_query;
    injection->error = function_library(target->function)->pending;
    return number == 0 && target->early_query;
}

static bool expected_status(const struct target *target, unsigned number,
                            struct injection *injection)
{
    injection->error = target->function->expected;
    return number == 0 && injection->error && injection->error != target->error;
}

static bool no_device(const struct target *target, unsigned number, struct injection *injection)
{
    *injection = (struct injection){1, "nodevice", STATUS_cudaErrorNoDevice, nullptr};
    return number == 0 && target->is_first && target->error != injection->error;
}

static bool no_driver(const struct target *target, unsigned number, struct injection *injection)
{
    *injection = (struct injection){1, "nodriver", STATUS_cudaErrorInsufficientDriver, nullptr};
    return number == 0 && target->is_first;
}

static bool later_call(const struct target *target, unsigned number, struct injection *injection)
{
    injection->call = 2;
    return number == 0 && target->calls > 1;
}

static bool every_call(const struct target *target, unsigned number, struct injection *injection)
{
    injection->call = number + 3 > THOROUGH_CALL_LIMIT ? target->calls : number + 3;
    return number + 3 <= MIN(target->calls, THOROUGH_CALL_LIMIT + 1);
}

static bool is_tried_as_another_kind(const struct target *target, int error)
{
    const struct function *function = target->function;
    const struct library *library = function_library(function);

    return error == target->error || error == library->pending || error == function->expected ||
           (error == library->fatal && is_sticky_code(function, error) &&
            has_trait(target, TRAIT_ALLOC | TRAIT_WAIT | TRAIT_COPY));
}

static bool every_error(const struct target *target, unsigned number, struct injection *injection)
{
    for (unsigned index = 1; index < target->function->error_count; index++) {
        injection->error = target->function->errors[index];
        if (!is_tried_as_another_kind(target, injection->error) && number-- == 0)
            return true;
    }
    return false;
}

static bool poisoned(const struct target *target, unsigned number, struct injection *injection)
{
    injection->option = "poison";
    return number == 0 && !has_trait(target, TRAIT_NEEDED | TRAIT_CLEANS_UP);
}

/* Halfway through a loop, a script has state to lose and work to come. */
static bool script_out_of_memory(const struct target *target, unsigned number,
                                 struct injection *injection)
{
    *injection =
        (struct injection){target->calls / 2 + 1, "oom", target->function->full_device, "retries"};
    return number == 0 && has_trait(target, TRAIT_ALLOC) &&
           target->function->acquires != RESOURCE_PINNED_MEMORY;
}

static bool script_lost_context(const struct target *target, unsigned number,
                                struct injection *injection)
{
    lose_context(target, injection);
    return number == 0 &&
           has_trait(target, TRAIT_LAUNCH | TRAIT_COPY | TRAIT_COMPUTE | TRAIT_WAIT) &&
           !(target->flags & SITE_IN_CAPTURE);
}

static bool script_collective(const struct target *target, unsigned number, struct injection *)
{
    return number == 0 && has_trait(target, TRAIT_COLLECTIVE);
}

const struct kind kinds[] = {
    {nullptr, TIER_FIRST, false, plain},
    {"lost-context", TIER_OTHER_KIND, false, lost_context},
    {"before-unloading", TIER_OTHER_KIND, false, likeliest},
    {"fails-later", TIER_OTHER_KIND, false, fails_later},
    {"rank-dies", TIER_OTHER_KIND, false, rank_dies},
    {"not-ready", TIER_OTHER_KIND, false, not_ready},
    {"expected-status", TIER_OTHER_KIND, false, expected_status},
    {"no-device", TIER_OTHER_KIND, false, no_device},
    {"no-driver", TIER_OTHER_KIND, false, no_driver},
    {"later-call", TIER_LATER_CALL, false, later_call},
    {"stays-short", TIER_FOLLOW_UP, false, stays_short},
    {"lost-context", TIER_FOLLOW_UP, false, lost_at_allocation},
    {"later-call", TIER_THOROUGH, false, every_call},
    {"other-error", TIER_THOROUGH, false, every_error},
    {"poisoned", TIER_THOROUGH, false, poisoned},
    {"out-of-memory", TIER_FIRST, true, script_out_of_memory},
    {"lost-context", TIER_FIRST, true, script_lost_context},
    {"collective", TIER_FIRST, true, script_collective},
    {},
};
