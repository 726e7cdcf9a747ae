#include "symbols/module.h"

#include "model/intern.h"
#include "symbols/function_table.h"
#include "symbols/names.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <stdlib.h>

struct module {
    const char *name;
    bool is_foreign;
    Dwfl *session;
    Dwfl_Module *elf;   /* NULL if the file cannot be read */
    Dwarf_Addr bias;    /* of the debug information; set with `units` */
    GArray *units;      /* struct die_range, made on first use */
    GArray *functions;  /* likewise */
    GHashTable *scopes; /* a unit to the ranges of its functions, each made on first use */
    GHashTable *known;  /* offset to frames */
};

/* Code that a compilation unit, or a function, describes. */
struct die_range {
    Dwarf_Addr start, end;
    Dwarf_Die die;
};

constexpr int DIE_DEPTH_LIMIT = 512;

/* libdw asks the servers in DEBUGINFOD_URLS, which only the user's program should see. */
static int find_local_debug_file(Dwfl_Module *elf, void **data, const char *name, Dwarf_Addr base,
                                 const char *file, const char *link, GElf_Word checksum,
                                 char **found)
{
    g_autofree char *servers = g_strdup(g_getenv("DEBUGINFOD_URLS"));

    g_unsetenv("DEBUGINFOD_URLS");

    int fd = dwfl_standard_find_debuginfo(elf, data, name, base, file, link, checksum, found);

    if (servers)
        g_setenv("DEBUGINFOD_URLS", servers, true);
    return fd;
}

struct module *module_open(const char *path, bool is_foreign)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_local_debug_file};
    struct module *module = g_new0(struct module, 1);
    g_autofree char *name = g_path_get_basename(path);

    module->name = intern(name);
    module->is_foreign = is_foreign;
    module->known =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_ptr_array_unref);
    module->scopes =
        g_hash_table_new_full(nullptr, nullptr, nullptr, (GDestroyNotify)g_array_unref);
    module->session = dwfl_begin(&callbacks);
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
        module->elf = dwfl_report_elf(module->session, name, path, -1, 0, true);
    dwfl_report_end(module->session, nullptr, nullptr);
    return module;
}

void module_close(struct module *module)
{
    g_clear_pointer(&module->units, g_array_unref);
    g_clear_pointer(&module->functions, g_array_unref);
    g_hash_table_unref(module->scopes);
    g_hash_table_unref(module->known);
    dwfl_end(module->session);
    g_free(module);
}

static int compare_starts(const void *left, const void *right)
{
    const struct die_range *one = left, *other = right;

    return (one->start > other->start) - (one->start < other->start);
}

static int compare_with_range(const void *address, const void *element)
{
    const struct die_range *range = element;

    return (*(const Dwarf_Addr *)address >= range->end) -
           (*(const Dwarf_Addr *)address < range->start);
}

static void ranges_add(GArray *ranges, Dwarf_Die *die)
{
    struct die_range range = {.die = *die};
    Dwarf_Addr base;

    for (ptrdiff_t next = 0; (next = dwarf_ranges(die, next, &base, &range.start, &range.end)) > 0;)
        if (range.start != 0 && range.start < range.end) /* not code that the linker discarded */
            g_array_append_val(ranges, range);
}

static Dwarf_Die *ranges_find(const GArray *ranges, Dwarf_Addr address)
{
    struct die_range *range = ranges->len > 0 ? bsearch(&address, ranges->data, ranges->len,
                                                        sizeof *range, compare_with_range)
                                              : nullptr;

    return range ? &range->die : nullptr;
}

/* libdw's own search needs .debug_aranges, which clang does not write. */
static const GArray *module_units(struct module *module)
{
    if (module->units)
        return module->units;

    Dwarf *dwarf = module->is_foreign ? nullptr : dwfl_module_getdwarf(module->elf, &module->bias);
    Dwarf_Die die;

    module->units = g_array_new(false, false, sizeof(struct die_range));
    for (Dwarf_CU *unit = nullptr;
         dwarf && dwarf_get_units(dwarf, unit, &unit, nullptr, nullptr, &die, nullptr) == 0;)
        ranges_add(module->units, &die);
    g_array_sort(module->units, compare_starts);
    return module->units;
}

/* Finds the compilation unit of `address`, and changes that to what the unit calls it. */
static Dwarf_Die *module_unit(struct module *module, Dwarf_Addr *address)
{
    const GArray *units = module_units(module);

    *address -= module->bias;
    return ranges_find(units, *address);
}

bool module_has_lines(struct module *module)
{
    return module_units(module)->len > 0;
}

bool module_has_line_at(struct module *module, uint64_t offset)
{
    return module_unit(module, &offset) != nullptr;
}

Elf *module_elf(struct module *module)
{
    Dwarf_Addr bias;

    return dwfl_module_getelf(module->elf, &bias);
}

const GArray *module_functions(struct module *module)
{
    if (!module->functions)
        module->functions = function_table_new(module->elf);
    return module->functions;
}

static Dwarf_Word die_number(Dwarf_Die *die, int name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;

    dwarf_formudata(dwarf_attr(die, name, &attribute), &number);
    return number;
}

static const char *die_string(Dwarf_Die *die, int name)
{
    Dwarf_Attribute attribute;

    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static bool returns_status(Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Die type;

    if (!function ||
        !dwarf_formref_die(dwarf_attr_integrate(function, DW_AT_type, &attribute), &type) ||
        dwarf_peel_type(&type, &type) != 0)
        return false;

    Dwarf_Word encoding = die_number(&type, DW_AT_encoding);

    return dwarf_tag(&type) == DW_TAG_enumeration_type || encoding == DW_ATE_boolean ||
           encoding == DW_ATE_signed || encoding == DW_ATE_unsigned;
}

static void frame_set_place(struct frame *frame, Dwarf_Die *unit, const char *file, int line,
                            int column)
{
    const char *folder = die_string(unit, DW_AT_comp_dir);
    g_autofree char *path = nullptr;

    if (file && (g_path_is_absolute(file) || (folder && g_path_is_absolute(folder))))
        path = g_canonicalize_filename(file, g_path_is_absolute(file) ? "/" : folder);
    frame->file = intern(path ? path : file);
    frame->line = line;
    frame->column = column;
    if (file)
        frame->function_offset = 0;
}

/* A lambda's code is described inside the function that defines it, yet lies outside. */
static void find_functions(Dwarf_Die *scope, GArray *ranges, int depth)
{
    Dwarf_Die die;

    if (depth > DIE_DEPTH_LIMIT || dwarf_child(scope, &die) != 0)
        return;
    do {
        int tag = dwarf_tag(&die);

        if (tag == DW_TAG_subprogram)
            ranges_add(ranges, &die);
        if (tag == DW_TAG_namespace || tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
            tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_module)
            find_functions(&die, ranges, depth + 1);
    } while (dwarf_siblingof(&die, &die) == 0);
}

/* A unit that includes Thrust describes a million things, so it is walked only once. */
static Dwarf_Die *function_at(struct module *module, Dwarf_Die *unit, Dwarf_Addr address)
{
    GArray *ranges = g_hash_table_lookup(module->scopes, unit->cu);
    Dwarf_Die split = {};

    if (!ranges) {
        ranges = g_array_new(false, false, sizeof(struct die_range));
        dwarf_cu_info(unit->cu, nullptr, nullptr, nullptr, &split, nullptr, nullptr, nullptr);
        find_functions(split.cu ? &split : unit, ranges, 0);
        g_array_sort(ranges, compare_starts);
        g_hash_table_insert(module->scopes, unit->cu, ranges);
    }
    return ranges_find(ranges, address);
}

/* Adds to `chain` the inlined calls below `scope` that hold `address`, outermost first. Returns
 * whether anything below `scope` holds it. */
static bool find_inlined(Dwarf_Die *scope, Dwarf_Addr address, GArray *chain, int depth)
{
    Dwarf_Die die;

    if (!scope || depth > DIE_DEPTH_LIMIT || dwarf_child(scope, &die) != 0)
        return false;
    do {
        int tag = dwarf_tag(&die);
        bool holds = dwarf_haspc(&die, address) == 1;

        if (holds && tag == DW_TAG_inlined_subroutine)
            g_array_append_val(chain, die);
        if (((holds || tag == DW_TAG_lexical_block) &&
             find_inlined(&die, address, chain, depth + 1)) ||
            holds)
            return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

/* Adds a frame for each inlined call, and leaves in `outer` the place of the outermost. */
static void add_inlined_frames(GPtrArray *frames, struct frame *outer, Dwarf_Die *unit,
                               Dwarf_Die *function, Dwarf_Addr address)
{
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(Dwarf_Die));
    Dwarf_Files *files = nullptr;
    dwarf_getsrcfiles(unit, &files, nullptr);
    find_inlined(function, address, chain, 0);
    for (unsigned i = chain->len; i-- > 0;) {
        Dwarf_Die *call = &g_array_index(chain, Dwarf_Die, i);
        struct frame *inner = stack_add(frames, outer);
        const char *linkage_name = die_string(call, DW_AT_linkage_name);

        inner->inlined = true;
        inner->returns_status = returns_status(call);
        inner->function = name_readable(linkage_name ? linkage_name : die_string(call, DW_AT_name));
        frame_set_place(outer, unit,
                        dwarf_filesrc(files, die_number(call, DW_AT_call_file), nullptr, nullptr),
                        die_number(call, DW_AT_call_line), die_number(call, DW_AT_call_column));
    }
    outer->returns_status = returns_status(function);
}

static void module_describe(struct module *module, struct frame *frame, GPtrArray *frames)
{
    Dwarf_Addr address = frame->offset;

    const struct function_symbol *function = function_table_find(module_functions(module), address);

    if (function) {
        frame->function = name_readable(function->name);
        frame->function_offset = address - function->start;
    }

    Dwarf_Die *unit = module_unit(module, &address);
    Dwarf_Line *row = unit ? dwarf_getsrc_die(unit, address) : nullptr;
    int line = 0;
    int column = 0;

    if (!row)
        return;
    dwarf_lineno(row, &line);
    dwarf_linecol(row, &column);
    frame_set_place(frame, unit, dwarf_linesrc(row, nullptr, nullptr), line, column);
    add_inlined_frames(frames, frame, unit, function_at(module, unit, address), address);
}

const GPtrArray *module_frames(struct module *module, uint64_t offset)
{
    GPtrArray *frames = g_hash_table_lookup(module->known, GSIZE_TO_POINTER(offset));
    struct frame frame = {.module = module->name, .offset = offset, .foreign = module->is_foreign};

    if (frames)
        return frames;
    frames = stack_new();
    if (module->elf)
        module_describe(module, &frame, frames);
    stack_add(frames, &frame);
    g_hash_table_insert(module->known, GSIZE_TO_POINTER(offset), frames);
    return frames;
}
