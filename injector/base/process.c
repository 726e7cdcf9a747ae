#include "base/process.h"

#include "base/notice.h"
#include "hash.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

struct settings process_settings;
struct tally *process_tally;

static char name[400];
static char fork_path[100];
static unsigned fork_count;
static uint64_t name_hash;

/* The program may change its environment, or write its title over it. */
static void keep(const char **text)
{
    if (*text)
        *text = strcpy(process_allocate(strlen(*text) + 1), *text); // NOLINT(*strcpy)
}

void process_start(void)
{
    struct error err;
    bool is_valid = settings_read(&process_settings, &err);

    if (process_settings.tally)
        process_tally = tally_open(process_settings.tally);
    if (process_tally)
        process_tally->has_injector = true;
    if (!is_valid)
        process_fail(&err);
    keep(&process_settings.scope);
    keep(&process_settings.record);
    keep(&process_settings.fork);
}

void process_fail(const struct error *err)
{
    notice("%s", err->message);
    if (process_tally)
        process_tally->has_failed = true;
    _exit(GF_EXIT_STATUS);
}

void *process_allocate(size_t size)
{
    void *memory = calloc(1, size);

    if (!memory)
        process_fail(&(struct error){"out of memory"});
    return memory;
}

void process_choose_seed(bool is_before_main)
{
    uint32_t seed = 0;
    char text[16];

    if (process_settings.has_seed)
        return;
    (void)!getrandom(&seed, sizeof seed, 0);
    process_settings.seed = seed;
    process_settings.has_seed = true;
    snprintf(text, sizeof text, "%" PRIu32, seed);
    if (is_before_main)
        setenv("FAULT_SEED", text, true);
    notice(SEED_NOTICE, text, text);
}

/* Only characters that mean nothing in a spec, in JSON or to a shell. */
static char *append_word(char *end, const char *word)
{
    constexpr int MAX_WORD = 100;

    for (size_t index = 0; word[index] && index < MAX_WORD; index++)
        *end++ = isascii(word[index]) && (isalnum(word[index]) || word[index] == '.') ? word[index]
                                                                                      : '_';
    return end;
}

void process_take_name(void)
{
    char *end = name;

    if (process_settings.scope)
        end = stpcpy(append_word(end, process_settings.scope), "/");
    end = append_word(end, program_invocation_short_name);
    if (process_settings.rank >= 0)
        end += snprintf(end, 16, ".r%d", process_settings.rank);
    end += snprintf(end, sizeof fork_path, "%s", fork_path);

    unsigned earlier =
        process_tally ? process_tally->name_counts[hash_text(0, name) % TALLY_NAME_SLOTS]++ : 0;

    if (earlier > 0)
        snprintf(end, 16, ".n%u", earlier + 1);
    name_hash = hash_text(0, name);
}

const char *process_name(void)
{
    return name;
}

uint64_t process_stream(void)
{
    return hash_step(name_hash, process_settings.seed);
}

void process_before_fork(void)
{
    fork_count++;
}

void process_after_fork_in_child(void)
{
    size_t used = strlen(fork_path);

    snprintf(fork_path + used, sizeof fork_path - used, ".f%u", fork_count);
    fork_count = 0;
}
