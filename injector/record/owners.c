#include "record/owners.h"

#include "intercept/patch.h"
#include "ledger/ledger.h"
#include "record/entries.h"
#include "record/file.h"
#include "record/heap.h"
#include "stack/unwind.h"

#include <link.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Beyond this much, a block or a segment holds data and not tables. */
constexpr size_t SEARCHED_BYTES = 8 << 20;

/* A handle that is a small number is found anywhere, which proves nothing. */
constexpr uint64_t LEAST_ADDRESS = 1 << 16;

struct candidate {
    uint64_t start, end;
    const struct site *site;
    bool has_owner;
};

struct stretch {
    const uintptr_t *words;
    size_t count;
};

struct search {
    struct candidate *candidates; /* by `start` */
    size_t count, capacity, unowned;
    struct stretch *waiting;
    size_t waiting_count, waiting_capacity;
};

static struct entry exit_entry;
static thread_local bool is_searching;
static sigjmp_buf escape;

static void *with_room(void *array, size_t count, size_t *capacity, size_t element_bytes)
{
    if (count < *capacity)
        return array;
    *capacity = 2 * count + 64;

    void *grown = reallocarray(array, *capacity, element_bytes);

    if (!grown)
        owners_abandon_search();
    return grown;
}

static void add_candidate(const struct resource *resource, void *data)
{
    struct search *search = data;

    if (resource->release_failed || search->count == search->capacity)
        return;
    search->candidates[search->count++] = (struct candidate){
        resource->handle, resource->handle + (resource->bytes ? resource->bytes : 1),
        resource->site, false};
}

static int compare_candidates(const void *left, const void *right)
{
    const struct candidate *one = left, *other = right;

    return (one->start > other->start) - (one->start < other->start);
}

static void note_value(struct search *search, uint64_t value)
{
    size_t low = 0, high = search->count;

    while (low < high) {
        size_t middle = (low + high) / 2;

        if (search->candidates[middle].start <= value)
            low = middle + 1;
        else
            high = middle;
    }
    /* A range of addresses and its mappings overlap. */
    for (; low > 0 && value < search->candidates[low - 1].end; low--) {
        search->unowned -= !search->candidates[low - 1].has_owner;
        search->candidates[low - 1].has_owner = true;
    }
}

static void add_stretch(struct search *search, uintptr_t start, size_t bytes)
{
    size_t skipped = -start % sizeof(uintptr_t);

    if (bytes <= skipped)
        return;
    bytes = bytes - skipped < SEARCHED_BYTES ? bytes - skipped : SEARCHED_BYTES;
    search->waiting = with_room(search->waiting, search->waiting_count, &search->waiting_capacity,
                                sizeof *search->waiting);
    search->waiting[search->waiting_count++] =
        (struct stretch){(const uintptr_t *)(start + skipped), bytes / sizeof(uintptr_t)};
}

[[gnu::no_sanitize("address", "thread")]] static void follow(struct search *search)
{
    while (search->waiting_count > 0 && search->unowned > 0) {
        struct stretch stretch = search->waiting[--search->waiting_count];

        for (size_t index = 0; index < stretch.count; index++) {
            uintptr_t value = stretch.words[index];
            const void *block;
            size_t bytes;

            if (value < LEAST_ADDRESS)
                continue;
            note_value(search, value);
            if ((block = heap_take_block(value, &bytes)))
                add_stretch(search, (uintptr_t)block, bytes);
        }
    }
}

static int add_variables(struct dl_phdr_info *module, size_t, void *search)
{
    const char *name = basename(module->dlpi_name);

    if (catalog_is_vendor_file(name) || module_is_c_library(module->dlpi_name) ||
        strncmp(name, "libgpufault", strlen("libgpufault")) == 0 || strstr(name, "san.so"))
        return 0;
    for (int index = 0; index < module->dlpi_phnum; index++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[index];

        if (segment->p_type == PT_LOAD && (segment->p_flags & PF_W))
            add_stretch(search, module->dlpi_addr + segment->p_vaddr, segment->p_memsz);
        if (segment->p_type == PT_TLS && module->dlpi_tls_data)
            add_stretch(search, (uintptr_t)module->dlpi_tls_data, segment->p_memsz);
    }
    return 0;
}

static bool note_outermost(const struct unwound_frame *frame, void *outermost)
{
    *(void *const **)outermost = frame->slot;
    return true;
}

/* `stack` is where the frames start that are still in use, or NULL if main() has returned. */
[[gnu::noinline]] static void count_ownerless(const void *stack)
{
    static struct search search;

    void *const *outermost = stack;

    search.capacity = ledger_leak_count();
    if (search.capacity == 0 ||
        !(search.candidates = calloc(search.capacity, sizeof *search.candidates)))
        return;
    ledger_each(add_candidate, &search);
    qsort(search.candidates, search.count, sizeof *search.candidates, compare_candidates);
    search.unowned = search.count;
    if (sigsetjmp(escape, false))
        return;
    is_searching = true;
    dl_iterate_phdr(add_variables, &search);
    if (stack) {
        unwind_stack(note_outermost, (void *)&outermost);
        add_stretch(&search, (uintptr_t)stack, (uintptr_t)outermost - (uintptr_t)stack);
    }
    follow(&search);
    for (size_t index = 0; index < search.count; index++) {
        struct site_record *site = entries_find_site(search.candidates[index].site);

        if (site && !search.candidates[index].has_owner)
            site->counts.ownerless++;
    }
    recording->knows_owners = true;
}

void owners_abandon_search(void)
{
    if (is_searching)
        siglongjmp(escape, 1);
}

static void on_exit_called(int status)
{
    static atomic_flag has_searched = ATOMIC_FLAG_INIT;
    bool main_has_returned =
        module_is_c_library(code_place_of((uintptr_t)__builtin_return_address(0)).path);
    const void *volatile lowest = nullptr;

    /* The callers' variables may be in registers, which this saves above `lowest`. */
    __builtin_unwind_init();
    if (recording && recording->faults && recording->pid == getpid() &&
        !atomic_flag_test_and_set(&has_searched)) {
        hook_thread.depth++;
        count_ownerless(main_has_returned ? nullptr : (const void *)&lowest);
        hook_thread.depth--;
        is_searching = false;
    }
    ((void (*)(int))exit_entry.hook.original)(status);
}

void owners_watch(void)
{
    /* Without either, nobody's ownership is known, and what is left over is only a note. */
    if (heap_watch())
        (void)patch_divert(&exit_entry, (void *)exit, (void (*)(void))on_exit_called);
}
