/* A rule that is in force, with what has become of it. */
#pragma once

#include "base/invocation.h"
#include "rules/counter.h"
#include "rules/shortage.h"
#include "tally.h"

#include <pthread.h>

/* Bits. */
enum rule_origin {
    RULE_FROM_SPEC = 1,
    RULE_FROM_CONTROL = 2,
    RULE_FROM_TEST = 4, /* gf_arm() */
    RULE_FROM_LOOP = 8, /* GF_FOR_EACH_FAULT */
    RULE_FROM_ANYWHERE = 15,
};

struct live_rule {
    struct rule rule;
    struct function_set reach; /* its functions, and others whose calls it must see */
    struct shortage shortage;
    struct call_count count;
    enum rule_origin origin;
    size_t position;              /* in its spec */
    struct tallied_rule *tallied; /* where `gpufault run` looks for a fault, or NULL */
    pthread_t thread;             /* that added it */
    uint64_t start_ns;
    _Atomic uint64_t fired;
    /* For saying why it never fired. */
    atomic_bool was_filtered, was_overtaken;
};
