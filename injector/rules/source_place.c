#include "rules/source_place.h"

#include "base/process.h"
#include "hash.h"
#include "stack/site.h"
#include "stack/unwind.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

constexpr int BUCKET_COUNT = 4096;
constexpr int MAX_NESTING = 256;

/* A return address has one of these for its own line, and one for each inlined call around it. */
struct place {
    struct place *next;
    uintptr_t address;
    unsigned line;
    char path[];
};

static struct place *_Atomic buckets[BUCKET_COUNT];
static atomic_bool is_prepared[SITE_LIMIT];

// clang-format off
#define LIBDW_FUNCTIONS(X) \
    X(begin) X(end) X(get_units) X(haspc) X(child) X(siblingof) X(tag) X(attr) X(formudata) \
    X(formstring) X(getsrc_die) X(lineno) X(linesrc) X(getsrcfiles) X(filesrc)
// clang-format on
#define DECLARE(name) typeof(dwarf_##name) *(name);
#define FIND(name) dw.name = dlsym(library, "dwarf_" #name);

static struct {
    LIBDW_FUNCTIONS(DECLARE)
} dw;

static void load_libdw(void)
{
    void *library = dlopen("libdw.so.1", RTLD_NOW | RTLD_LOCAL);
    struct error err;

    if (!library) {
        error_set(&err, "'at' needs libdw to read source lines: %s", dlerror());
        process_fail(&err);
    }
    LIBDW_FUNCTIONS(FIND)
}

static struct place *_Atomic *bucket_of(uintptr_t address)
{
    return &buckets[hash_step(0, address) % BUCKET_COUNT];
}

static void add(uintptr_t address, Dwarf_Die *unit, const char *file, uint64_t line)
{
    Dwarf_Attribute attribute;
    const char *folder =
        file && file[0] != '/' ? dw.formstring(dw.attr(unit, DW_AT_comp_dir, &attribute)) : nullptr;
    size_t size = (folder ? strlen(folder) : 0) + (file ? strlen(file) : 0) + 2;
    struct place *place = process_allocate(sizeof *place + size);

    place->address = address;
    place->line = line;
    snprintf(place->path, size, "%s%s%s", folder ? folder : "", folder ? "/" : "",
             file ? file : "");
    while (!atomic_compare_exchange_weak(bucket_of(address), &place->next, place))
        continue;
}

static Dwarf_Word number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dw.formudata(dw.attr(die, name, &attribute), &number);
    return number;
}

/* A lambda or a method can stand inside a scope that does not hold its code, so all are searched.
 */
static void add_inlined_calls(uintptr_t address, Dwarf_Addr offset, Dwarf_Die *unit,
                              Dwarf_Die *scope, int nesting)
{
    Dwarf_Files *files;
    Dwarf_Die die;

    if (nesting > MAX_NESTING || dw.child(scope, &die) != 0)
        return;
    do {
        if (dw.tag(&die) == DW_TAG_inlined_subroutine) {
            if (dw.haspc(&die, offset) != 1 || dw.getsrcfiles(unit, &files, nullptr) != 0)
                continue;
            add(address, unit,
                dw.filesrc(files, number_of(&die, DW_AT_call_file), nullptr, nullptr),
                number_of(&die, DW_AT_call_line));
        }
        add_inlined_calls(address, offset, unit, &die, nesting + 1);
    } while (dw.siblingof(&die, &die) == 0);
}

static void add_lines(uintptr_t address, Dwarf_Addr offset, Dwarf *dwarf)
{
    Dwarf_CU *cursor = nullptr;
    Dwarf_Die unit;

    while (dw.get_units(dwarf, cursor, &cursor, nullptr, nullptr, &unit, nullptr) == 0) {
        Dwarf_Line *row = dw.haspc(&unit, offset) == 1 ? dw.getsrc_die(&unit, offset) : nullptr;
        int line;

        if (row && dw.lineno(row, &line) == 0) {
            add_inlined_calls(address, offset, &unit, &unit, 0);
            add(address, &unit, dw.linesrc(row, nullptr, nullptr), line);
            return;
        }
    }
}

/* Ends with a place that has no path, which says that the address has been looked up in full. */
static void look_up(uintptr_t address)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;

    for (const struct place *place = *bucket_of(address); place; place = place->next)
        if (place->address == address && place->path[0] == '\0')
            return;
    pthread_once(&once, load_libdw);

    struct code_place code = code_place_of(address);
    int file = open(code.path, O_RDONLY | O_CLOEXEC);
    Dwarf *dwarf = file < 0 ? nullptr : dw.begin(file, DWARF_C_READ);

    if (dwarf)
        add_lines(address, code.offset - 1, dwarf);
    dw.end(dwarf);
    if (file >= 0)
        close(file);
    add(address, nullptr, nullptr, 0);
}

void source_place_prepare(const struct site *site)
{
    const uintptr_t *frames;

    if (is_prepared[site_index(site)])
        return;
    for (size_t count = site_frames(site, &frames); count > 0; count--)
        look_up(frames[count - 1]);
    is_prepared[site_index(site)] = true;
}

static bool path_matches(const char *glob, const char *path)
{
    for (const char *rest = path; fnmatch(glob, rest, 0) != 0; rest++) {
        rest = strchr(rest, '/');
        if (!rest)
            return false;
    }
    return path[0] != '\0';
}

bool source_place_matches(const struct site *site, const char *file, unsigned line)
{
    const uintptr_t *frames;

    for (size_t count = site_frames(site, &frames); count-- > 0;)
        for (const struct place *place = *bucket_of(frames[count]); place; place = place->next)
            if (place->address == frames[count] && (line == 0 || place->line == line) &&
                path_matches(file, place->path))
                return true;
    return false;
}
