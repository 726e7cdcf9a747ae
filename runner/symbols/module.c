#include "symbols/module.h"

#include "model/intern.h"
#include "symbols/die_ranges.h"
#include "symbols/function_table.h"
#include "symbols/names.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>

struct module {
    const char *name;
    bool is_foreign;
    Dwfl *session;
    Dwfl_Module *elf;   /* NULL if the file cannot be read */
    Dwarf_Addr bias;    /* of the debug information; set with `units` */
    GArray *units;      /* made on first use */
    GArray *functions;  /* likewise */
    GHashTable *scopes; /* a unit to the ranges of its functions, each made on first use */
    GHashTable *known;  /* offset to frames */
};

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

static const GArray *module_units(struct module *module)
{
    if (!module->units)
        module->units = die_ranges_of_units(
            module->is_foreign ? nullptr : dwfl_module_getdwarf(module->elf, &module->bias));
    return module->units;
}

/* Finds the compilation unit of `address`, and changes that to what the unit calls it. */
static Dwarf_Die *module_unit(struct module *module, Dwarf_Addr *address)
{
    const GArray *units = module_units(module);

    *address -= module->bias;
    return die_ranges_find(units, *address);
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

/* A unit that includes Thrust describes a million things, so it is walked only once. */
static Dwarf_Die *function_at(struct module *module, Dwarf_Die *unit, Dwarf_Addr address)
{
    GArray *ranges = g_hash_table_lookup(module->scopes, unit->cu);
    if (!ranges) {
        ranges = die_ranges_of_functions(unit);
        g_hash_table_insert(module->scopes, unit->cu, ranges);
    }
    return die_ranges_find(ranges, address);
}

/* Adds a frame for each inlined call, and leaves in `outer` the place of the outermost. */
static void add_inlined_frames(GPtrArray *frames, struct frame *outer, Dwarf_Die *unit,
                               Dwarf_Die *function, Dwarf_Addr address)
{
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(Dwarf_Die));
    Dwarf_Files *files = nullptr;
    dwarf_getsrcfiles(unit, &files, nullptr);
    die_find_inlined(function, address, chain, 0);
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
