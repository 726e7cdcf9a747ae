#include "stack/python_function.h"

#include "hash.h"
#include "python_code.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

constexpr int FUNCTION_LIMIT = 1 << 15;
constexpr int TABLE_SIZE = 2 * FUNCTION_LIMIT;
constexpr int TEXT_LIMIT_BYTES = 256 * FUNCTION_LIMIT;
constexpr uintptr_t PYTHON_BIT = (uintptr_t)1 << 63;

/* Element 0 is none. Pages are touched only as they are used. */
static struct python_function functions[FUNCTION_LIMIT];
static _Atomic uint32_t index_by_key[TABLE_SIZE];
static char texts[TEXT_LIMIT_BYTES];
static _Atomic uint64_t functions_taken, text_taken;

static bool matches_variable(const char *variable, const char *path)
{
    for (const char *globs = secure_getenv(variable); globs && *globs;) {
        char glob[PATH_MAX];
        size_t length = strcspn(globs, ":");

        if (length > 0 && length < sizeof glob) {
            *(char *)mempcpy(glob, globs, length) = '\0';
            if (fnmatch(glob, path, 0) == 0)
                return true;
        }
        globs += length + (globs[length] == ':');
    }
    return false;
}

bool python_path_is_own(const char *path)
{
    return *path && !matches_variable("FAULT_FOREIGN", path) &&
           (!(python_is_interpreter(path) || python_path_is_installed(path)) ||
            matches_variable("FAULT_OWN", path));
}

static uint32_t function_create(uint64_t key, const char *file, const char *name)
{
    char folder[PATH_MAX] = "";

    if (*file != '/' && *file != '<' && !getcwd(folder, sizeof folder))
        *folder = '\0';

    size_t bytes = sizeof PYTHON_MODULE_PREFIX + 2 * strlen(name) + strlen(folder) + strlen(file) +
                   sizeof ":/";
    uint64_t index = atomic_fetch_add(&functions_taken, 1) + 1;
    uint64_t start = atomic_fetch_add(&text_taken, bytes);

    if (index >= FUNCTION_LIMIT || start + bytes > TEXT_LIMIT_BYTES)
        return 0;

    char *module = stpcpy(&texts[start], name) + 1;
    char *path = stpcpy(stpcpy(stpcpy(module, PYTHON_MODULE_PREFIX), name), ":");

    stpcpy(stpcpy(stpcpy(path, folder), *folder ? "/" : ""), file);
    functions[index] =
        (struct python_function){module, path, &texts[start], key, python_path_is_own(path)};
    return index;
}

static uint32_t function_intern(const char *file, const char *name)
{
    uint64_t key = hash_text(hash_text(0, file), name);
    uint32_t created = 0;

    for (uint64_t probe = key;; probe++) {
        _Atomic uint32_t *cell = &index_by_key[probe % TABLE_SIZE];
        uint32_t found = *cell;

        if (!found) {
            if (!created)
                created = function_create(key, file, name);
            if (!created || atomic_compare_exchange_strong(cell, &found, created))
                return created;
        }
        if (functions[found].key == key)
            return found;
    }
}

uintptr_t python_address(const char *file, const char *name, unsigned line)
{
    uintptr_t index = function_intern(file, name);

    return index ? PYTHON_BIT | index << 32 | line : 0;
}

const struct python_function *python_function_at(uintptr_t address)
{
    uintptr_t index = (address ^ PYTHON_BIT) >> 32;

    return index > 0 && index < FUNCTION_LIMIT && functions[index].module ? &functions[index]
                                                                          : nullptr;
}
