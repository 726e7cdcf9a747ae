#include "files/changes.h"

#include "base/process.h"
#include "files/path.h"
#include "files/store.h"
#include "intercept/patch.h"
#include "record/handlers.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <gnu/lib-names.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What a call does to a path that it is given. */
enum effect {
    NO_EFFECT,
    WRITES = 1,    /* changes the contents of a file that exists, through links */
    CREATES = 2,   /* makes it if it does not exist */
    REPLACES = 4,  /* removes it, or gives it another name, if it exists */
    ALTERS = 8,    /* changes its mode, through links */
    BY_FLAGS = 16, /* as the argument after the path says */
};

constexpr int NONE = -1;

/* Operands are the places of a call's arguments. All of these calls take at most five words. */
struct operand {
    signed char folder, path;
    enum effect effect; /* NO_EFFECT for no operand */
};

/* fopen(), mkstemp(), remove() and the like reach these inside the library. */
#define CALLS(X)                                                                                   \
    X(open, {NONE, 0, BY_FLAGS})                                                                   \
    X(__open_nocancel, {NONE, 0, BY_FLAGS})                                                        \
    X(openat, {0, 1, BY_FLAGS})                                                                    \
    X(creat, {NONE, 0, WRITES | CREATES})                                                          \
    X(truncate, {NONE, 0, WRITES})                                                                 \
    X(chmod, {NONE, 0, ALTERS})                                                                    \
    X(fchmodat, {0, 1, ALTERS})                                                                    \
    X(unlink, {NONE, 0, REPLACES})                                                                 \
    X(unlinkat, {0, 1, REPLACES})                                                                  \
    X(rmdir, {NONE, 0, REPLACES})                                                                  \
    X(mkdir, {NONE, 0, CREATES})                                                                   \
    X(mkdirat, {0, 1, CREATES})                                                                    \
    X(mknodat, {0, 1, CREATES})                                                                    \
    X(symlink, {NONE, 1, CREATES})                                                                 \
    X(symlinkat, {1, 2, CREATES})                                                                  \
    X(link, {NONE, 0, REPLACES}, {NONE, 1, CREATES})                                               \
    X(linkat, {0, 1, REPLACES}, {2, 3, CREATES})                                                   \
    X(rename, {NONE, 0, REPLACES}, {NONE, 1, REPLACES | CREATES})                                  \
    X(renameat, {0, 1, REPLACES}, {2, 3, REPLACES | CREATES})                                      \
    X(renameat2, {0, 1, REPLACES}, {2, 3, REPLACES | CREATES})

#define NUMBER(name, ...) CALL_##name,
enum { CALLS(NUMBER) CALL_COUNT };

typedef int any_call(long, long, long, long, long);

#define DECLARATION(name, ...) static any_call on_##name;
CALLS(DECLARATION)

#define ROW(name, ...) {#name, on_##name, {__VA_ARGS__}},
static const struct {
    const char *name;
    any_call *handler;
    struct operand operands[2];
} calls[] = {CALLS(ROW)};

static any_call *originals[CALL_COUNT];

struct place {
    char name[PATH_MAX];
    struct stat status;
};

static bool is_changed_by(enum effect effect, const struct place *place)
{
    mode_t mode = place->status.st_mode;

    if (!mode)
        return effect & CREATES;
    if (place->status.st_nlink == 0)
        return false;
    if (effect & WRITES)
        return S_ISREG(mode) && faccessat(AT_FDCWD, place->name, W_OK, 0) == 0;
    return effect & (REPLACES | ALTERS) && (S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode));
}

/* Returns false, with errno set, if the call must fail as it would for lack of a descriptor. */
static bool note(int folder, const char *path, enum effect effect, struct place *place)
{
    int result =
        path_resolve(folder, path, effect & (WRITES | ALTERS), place->name, &place->status);

    if (result == 0 && is_changed_by(effect, place) && store_keeps(place->name)) {
        if (effect & WRITES)
            handlers_note_file(&place->status);
        result = store_note(place->name, &place->status);
    } else if (result != -EMFILE && result != -ENFILE && result != -ENOSYS) {
        /* Any other fault of the path is one for the call itself to meet. */
        if (result != 0)
            *place = (struct place){};
        return true;
    }
    if (result != 0 && result != -EMFILE && result != -ENFILE)
        store_fail(path, result);
    errno = result ? -result : errno;
    return result == 0;
}

/* Renaming a folder changes every path below both names. Such a path may not resolve yet. */
static void note_tree(const char *from, const char *to)
{
    DIR *folder = opendir(from);

    for (const struct dirent *each; folder && (each = readdir(folder));) {
        if (strcmp(each->d_name, ".") == 0 || strcmp(each->d_name, "..") == 0)
            continue;

        struct place *pair = process_allocate(2 * sizeof *pair);

        for (int side = 0; side < 2; side++) {
            struct place *place = &pair[side];
            int result = -ENAMETOOLONG;

            if (snprintf(place->name, PATH_MAX, "%s/%s", side ? to : from, each->d_name) < PATH_MAX)
                result = 0;
            lstat(place->name, &place->status);
            if (result == 0 && store_keeps(place->name))
                result = store_note(place->name, &place->status);
            if (result != 0)
                store_fail(place->name, result);
        }
        if (S_ISDIR(pair[0].status.st_mode))
            note_tree(pair[0].name, pair[1].name);
        free(pair);
    }
    if (folder)
        closedir(folder);
}

static enum effect effect_of_flags(int flags)
{
    bool writes = (flags & O_ACCMODE) != O_RDONLY || flags & O_TRUNC;

    if (flags & (O_PATH | O_DIRECTORY))
        return NO_EFFECT;
    if (flags & O_CREAT)
        return flags & O_EXCL ? CREATES : CREATES | WRITES;
    return writes ? WRITES : NO_EFFECT;
}

static bool note_operand(const struct operand *operand, enum effect effect, const long *words,
                         struct place *place)
{
    return note(operand->folder == NONE ? AT_FDCWD : (int)words[operand->folder],
                (const char *)words[operand->path], effect, place);
}

/* Apart, so that a call that changes nothing needs no room for paths on its thread's stack. */
[[gnu::noinline]] static bool note_call(const struct operand *operands, enum effect effect,
                                        const long *words)
{
    struct place from, to;
    int saved_errno = errno;

    if (!note_operand(&operands[0], effect, words, &from) ||
        (operands[1].effect && !note_operand(&operands[1], operands[1].effect, words, &to)))
        return false;
    if (operands[1].effect & REPLACES && S_ISDIR(from.status.st_mode) && *to.name) {
        note_tree(from.name, to.name);
        note_tree(to.name, from.name); /* RENAME_EXCHANGE */
    }
    errno = saved_errno;
    return true;
}

static int on_call(int number, const long *words)
{
    const struct operand *operands = calls[number].operands;
    enum effect effect = operands[0].effect != BY_FLAGS
                             ? operands[0].effect
                             : effect_of_flags((int)words[operands[0].path + 1]);

    if (effect && !note_call(operands, effect, words))
        return -1;
    return originals[number](words[0], words[1], words[2], words[3], words[4]);
}

#define DEFINITION(name, ...)                                                                      \
    static int on_##name(long a, long b, long c, long d, long e)                                   \
    {                                                                                              \
        return on_call(CALL_##name, (long[]){a, b, c, d, e});                                      \
    }
CALLS(DEFINITION)

static int compare_addresses(const void *left, const void *right)
{
    const struct entry *one = left, *other = right;

    return (one->address > other->address) - (one->address < other->address);
}

void changes_follow(const char *run)
{
    static struct entry entries[CALL_COUNT];
    void *addresses[CALL_COUNT];
    struct error err;

    if (!store_start(run))
        return;

    /* From the library's own symbols: a sanitizer has functions of the same names. */
    void *library = dlopen(LIBC_SO, RTLD_LAZY | RTLD_NOLOAD);
    for (int number = 0; number < CALL_COUNT; number++)
        entries[number].address = addresses[number] = dlsym(library, calls[number].name);
    qsort(entries, CALL_COUNT, sizeof *entries, compare_addresses);
    patch_apply(entries, CALL_COUNT);
    for (int number = 0; number < CALL_COUNT; number++) {
        struct entry *entry = bsearch(&(struct entry){.address = addresses[number]}, entries,
                                      CALL_COUNT, sizeof *entries, compare_addresses);

        if (entry->problem) {
            error_set(&err, "cannot protect your files, as %s() cannot be intercepted: %s",
                      calls[number].name, entry->problem);
            process_fail(&err);
        }
        originals[number] = (any_call *)entry->hook.original;
        entry->hook.handler = (void (*)(void))calls[number].handler;
    }
}
