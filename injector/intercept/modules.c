#include "intercept/modules.h"

#include "arch/hook_unknown.h"
#include "base/lock.h"
#include "base/process.h"
#include "hash.h"
#include "intercept/vendor_code.h"
#include "intercept/vendor_threads.h"

#include <errno.h>
#include <link.h>
#include <stdlib.h>

/* A module that has been surveyed, whether or not it holds GPU code. */
struct known {
    uint64_t identity;
    uintptr_t vendor_start; /* 0 if it has no vendor code */
    struct module *module;
    bool is_present;
};

struct scan {
    struct error *err;
    size_t position; /* in `knowns`, which is in the loader's order */
    bool is_first;
};

static void (*on_attached)(struct module *);
static void (*on_refused)(const struct error *);
static struct known *knowns;
static size_t known_count;
static unsigned long long seen_loads, seen_unloads;

static struct module *_Atomic modules[CALL_MAX_COPIES];
static atomic_uint module_limit;
static atomic_bool has_had_library[LIBRARY_COUNT];

struct module *modules_get(unsigned copy)
{
    return modules[copy];
}

unsigned modules_limit(void)
{
    return module_limit;
}

bool modules_have_had(enum library_id library)
{
    return has_had_library[library];
}

static uint64_t identity_of(const struct dl_phdr_info *loaded)
{
    uint64_t identity = hash_step(loaded->dlpi_addr, (uintptr_t)loaded->dlpi_name);

    for (size_t index = 0; index < loaded->dlpi_phnum; index++)
        identity = identity * 31 + loaded->dlpi_phdr[index].p_memsz;
    return identity;
}

/* The search starts after the last hit, where the next module nearly always is. */
static struct known *find_known(struct scan *scan, const struct dl_phdr_info *loaded)
{
    uint64_t identity = identity_of(loaded);

    for (size_t tried = 0; tried < known_count; tried++) {
        struct known *known = &knowns[scan->position++ % known_count];

        if (known->identity == identity)
            return known;
    }
    return nullptr;
}

static int mark_present(struct dl_phdr_info *loaded, size_t, void *context)
{
    struct known *known = find_known(context, loaded);

    if (known)
        known->is_present = !known->module || module_is_patched(known->module);
    return 0;
}

static void forget_unloaded(void)
{
    size_t kept = 0;

    for (size_t index = 0; index < known_count; index++)
        knowns[index].is_present = false;
    dl_iterate_phdr(mark_present, &(struct scan){});
    for (size_t index = 0; index < known_count; index++) {
        struct known known = knowns[index];

        if (known.is_present) {
            knowns[kept++] = known;
            continue;
        }
        if (known.vendor_start)
            vendor_code_remove(known.vendor_start);
        if (known.module) {
            modules[known.module->copy] = nullptr;
            module_free(known.module);
        }
    }
    known_count = kept;
}

static bool attach(struct known *known, const struct survey *survey,
                   const struct dl_phdr_info *loaded, struct scan *scan)
{
    const char *path = loaded->dlpi_name[0] ? loaded->dlpi_name : program_invocation_name;
    unsigned copy = 0;

    while (copy < module_limit && modules[copy])
        copy++;
    if (survey->vendor_end)
        known->vendor_start = loaded->dlpi_addr + survey->vendor_start;
    if (copy == CALL_MAX_COPIES ||
        (known->vendor_start &&
         !vendor_code_add(known->vendor_start, loaded->dlpi_addr + survey->vendor_end)))
        return error_set(scan->err, "cannot intercept %s: the limit is %d GPU modules in a process",
                         path, CALL_MAX_COPIES);
    if (survey->count == 0 && !survey->problem)
        return true;
    known->module = module_create(survey, loaded->dlpi_addr, path, copy);
    if (!known->module)
        return error_set(scan->err, "cannot intercept %s: out of memory", path);
    modules[copy] = known->module;
    if (copy == module_limit)
        module_limit++;
    for (unsigned library = 0; library < LIBRARY_COUNT; library++) {
        if (!survey->has_library[library])
            continue;
        has_had_library[library] = true;
        if (survey->linkage == LINKAGE_STATIC && library != LIBRARY_RUNTIME &&
            !known->module->problem)
            known->module->problem = vendor_threads_follow();
    }
    /* Without the marks a trial is restarted where it could have been forked. */
    if (process_settings.record)
        vendor_threads_mark();
    for (size_t index = 0; index < known->module->unknown_count; index++)
        known->module->entries[known->module->entry_count + index].hook.handler = hook_unknown;
    on_attached(known->module);
    return true;
}

static bool add_known(const struct dl_phdr_info *loaded, struct scan *scan)
{
    struct known *grown = reallocarray(knowns, known_count + 1, sizeof *knowns);
    struct image image = {
        .segments = loaded->dlpi_phdr,
        .segment_count = loaded->dlpi_phnum,
        .is_loaded = true,
        .base = loaded->dlpi_addr,
    };
    struct survey survey;

    if (!grown)
        return error_set(scan->err, "out of memory");
    knowns = grown;
    knowns[known_count] = (struct known){.identity = identity_of(loaded)};
    survey_module(&survey, &image, loaded->dlpi_name[0] ? loaded->dlpi_name : "/proc/self/exe");

    if (!scan->is_first && survey.count > 0 && !survey.announces_itself)
        survey.problem = "it was loaded unnoticed; link it with the usual start files, or load it "
                         "as the program starts";

    struct known *known = &knowns[known_count++];
    bool is_attached = survey.linkage == LINKAGE_NONE || attach(known, &survey, loaded, scan);

    survey_free(&survey);
    return is_attached;
}

static int visit(struct dl_phdr_info *loaded, size_t, void *context)
{
    struct scan *scan = context;

    if (!find_known(scan, loaded) && !add_known(loaded, scan))
        on_refused(scan->err);
    return 0;
}

/* Called for the first module only, so that the loader's lock, which is recursive, precedes ours.
 */
static int scan_inside_loader(struct dl_phdr_info *loaded, size_t, void *)
{
    struct error err;

    lock_take(LOCK_ROUTES);
    if (loaded->dlpi_subs != seen_unloads)
        forget_unloaded();
    if (loaded->dlpi_subs != seen_unloads || loaded->dlpi_adds != seen_loads)
        dl_iterate_phdr(visit, &(struct scan){.err = &err, .is_first = known_count == 0});
    seen_loads = loaded->dlpi_adds;
    seen_unloads = loaded->dlpi_subs;
    lock_release(LOCK_ROUTES);
    return 1;
}

void modules_start(void (*attached)(struct module *), void (*refused)(const struct error *))
{
    on_attached = attached;
    on_refused = refused;
}

void modules_scan(void)
{
    dl_iterate_phdr(scan_inside_loader, nullptr);
}
