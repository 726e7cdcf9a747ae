/* One rule of a spec: function[:when[:error[:option]...]]. */
#pragma once

#include "function_set.h"
#include "trigger.h"

enum rule_error {
    RULE_ERROR_AUTO,
    RULE_ERROR_OOM,
    RULE_ERROR_FATAL,
    RULE_ERROR_NO_DEVICE,
    RULE_ERROR_NO_DRIVER,
    RULE_ERROR_EXPECTED,
    RULE_ERROR_CODE,
};

/* Bits for the options that a rule has. */
enum rule_option {
    OPTION_RANK = 1 << 0,
    OPTION_DEVICE = 1 << 1,
    OPTION_SIZE = 1 << 2,
    OPTION_KERNEL = 1 << 3,
    OPTION_IN = 1 << 4,
    OPTION_SITE = 1 << 5,
    OPTION_PROCESS = 1 << 6,
    OPTION_THREAD = 1 << 7,
    OPTION_AT = 1 << 8,
    OPTION_FILTERS = (1 << 9) - 1,

    OPTION_NESTED = 1 << 9,
    OPTION_TRANSIENT = 1 << 10,
    OPTION_POISON = 1 << 11,
    OPTION_DELAY = 1 << 12,
    OPTION_HANG = 1 << 13,
    OPTION_ASYNC = 1 << 14,
    OPTION_TRAP = 1 << 15,
    OPTION_MAX = 1 << 16,
    OPTION_AFTER = 1 << 17,
    OPTION_KILL = 1 << 18,
    OPTION_STAYS = 1 << 19,
    OPTION_RETRIES = 1 << 20,
};

struct rule {
    char *text;     /* as typed, without spaces */
    char *selector; /* its first field */
    char *repeat;   /* the fields after `when` that a rule repeating one of its faults needs */
    struct function_set functions;
    struct trigger trigger;
    bool has_when;
    enum rule_error error;
    int code;
    unsigned options;

    uint64_t rank, device, site;
    uint64_t min_bytes, max_bytes;
    char *kernel, *in, *process;
    char *at_file;
    unsigned at_line; /* 0 for any */
    uint64_t delay_ns;
    uint64_t max_faults;
    uint64_t after_calls, after_ns;
};

/* The runtime and the driver number their statuses alike. */
static inline bool function_is_cuda(const struct function *function)
{
    return function->library == LIBRARY_RUNTIME || function->library == LIBRARY_DRIVER;
}

void rule_free(struct rule *rule);

/* The status with which `rule` fails `function`; 0 if it only delays the call, or kills. */
int rule_error_code(const struct rule *rule, const struct function *function);

/* Whether that failure loses the device's context. */
bool rule_is_sticky(const struct rule *rule, const struct function *function);

/* Whether that failure says that there is no device or no driver, from then on. */
bool rule_removes_device(const struct rule *rule, const struct function *function);
