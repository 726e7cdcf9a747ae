#include "settings.h"

#include "fork_channel.h"
#include "quantity.h"
#include "rank.h"
#include "recording.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

static bool parse_device(struct settings *settings, const char *value, struct error *err)
{
    uint64_t count = 1;

    if (strcasecmp(value, "gpu") == 0 || strcasecmp(value, "auto") == 0) {
        settings->device = strcasecmp(value, "gpu") == 0 ? DEVICE_GPU : DEVICE_AUTO;
        return true;
    }
    if (strcasecmp(value, "sim") != 0 &&
        (strncasecmp(value, "sim:", 4) != 0 || !quantity_parse_count(value + 4, &count, err) ||
         count == 0 || count > SETTINGS_MAX_DEVICES))
        return error_set(err, "'%s' is not a device; write gpu, auto, sim, or sim:N for 1 to %d",
                         value, SETTINGS_MAX_DEVICES);
    settings->device = DEVICE_SIM;
    settings->device_count = count;
    return true;
}

/* `value` has no spaces. */
static bool parse_word(struct settings *settings, const char *name, const char *value,
                       struct error *err)
{
    if (strcmp(name, "FAULT_DEVICE") == 0)
        return parse_device(settings, value, err);
    if (strcmp(name, "FAULT_MEMORY") == 0)
        return quantity_parse_bytes(value, &settings->memory_bytes, err) &&
               (settings->memory_bytes > 0 || error_set(err, "a device needs at least one byte"));
    if (strcmp(name, "FAULT_SEED") == 0) {
        settings->has_seed = true;
        return quantity_parse_count(value, &settings->seed, err);
    }
    if (strcmp(name, "FAULT_KERNELS") == 0) {
        settings->skips_kernels = strcasecmp(value, "off") == 0;
        return settings->skips_kernels || strcasecmp(value, "on") == 0 ||
               error_set(err, "write on or off");
    }
    settings->control = strcmp(value, "1") == 0;
    return settings->control || strcmp(value, "0") == 0 || error_set(err, "write 1 or 0");
}

bool settings_apply(struct settings *settings, const char *name, const char *value,
                    struct error *err)
{
    char word[64] = "";
    size_t length = 0;

    for (; value && *value && length < sizeof word - 1; value++)
        if (!isspace((unsigned char)*value))
            word[length++] = *value;
    if (length == 0 || parse_word(settings, name, word, err))
        return true;

    struct error reason = *err;

    return error_set(err, "bad %s: %.900s", name, reason.message);
}

static const char *text_variable(const char *name)
{
    const char *value = secure_getenv(name);

    return value && value[strspn(value, " \t\r\n")] ? value : nullptr;
}

bool settings_read(struct settings *settings, struct error *err)
{
    static const char words[][16] = {"FAULT_DEVICE", "FAULT_MEMORY", "FAULT_SEED", "FAULT_CONTROL",
                                     "FAULT_KERNELS"};

    *settings = (struct settings){
        .spec = text_variable("FAULT_SPEC"),
        .spec_file = text_variable("FAULT_SPEC_FILE"),
        .log = text_variable("FAULT_LOG"),
        .scope = text_variable("FAULT_SCOPE"),
        .tally = text_variable("FAULT_TALLY"),
        .record = text_variable(RECORDING_VARIABLE),
        .fork = text_variable(FORK_VARIABLE),
        .device_count = 1,
    };
    settings->rank = rank_from_launcher(&settings->rank_is_doubtful);
    for (size_t index = 0; index < sizeof words / sizeof *words; index++)
        if (!settings_apply(settings, words[index], secure_getenv(words[index]), err))
            return false;
    return !(settings->spec && settings->spec_file) ||
           error_set(err, "both FAULT_SPEC and FAULT_SPEC_FILE are set; unset one");
}
