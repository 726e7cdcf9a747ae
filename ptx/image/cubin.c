#include "image/cubin.h"

#include "base/error.h"

#include "parse/module.h"

#include <string.h>

constexpr uint32_t SECTION_CARRIED_TEXT = SHT_LOUSER + 0x505458;
constexpr int SYMBOL_IS_KERNEL = 0x10;
constexpr int SYMBOL_IS_MANAGED = 0x04;
constexpr int SYMBOL_CUDA_OBJECT = 13;

/* A section .nv.info.KERNEL is a list of these. Only one format has a payload. */
static const char INFO[] = ".nv.info.";
struct record {
    uint8_t format, attribute;
    uint16_t size;
};

constexpr int FORMAT_WITH_PAYLOAD = 4;
enum { MAX_THREADS = 0x05, PARAMETER = 0x17, LARGE_PARAMETER = 0x45 };

static Elf64_Shdr section_at(const struct cubin *cubin, unsigned index)
{
    Elf64_Shdr section = {};

    if (index < cubin->header.e_shnum)
        memcpy(&section, cubin->bytes + cubin->header.e_shoff + index * sizeof section,
               sizeof section);
    return section;
}

/* Relocatable cubins have more kinds of section with no contents than SHT_NOBITS. */
static bool has_contents(const Elf64_Shdr *section)
{
    return section->sh_type != SHT_NOBITS &&
           !(section->sh_type > SHT_LOPROC && section->sh_flags & SHF_WRITE);
}

static struct slice contents_of(const struct cubin *cubin, Elf64_Shdr section)
{
    return has_contents(&section)
               ? (struct slice){cubin->bytes + section.sh_offset, section.sh_size}
               : (struct slice){};
}

static struct slice string_at(const struct cubin *cubin, unsigned table, uint32_t offset)
{
    struct slice strings = contents_of(cubin, section_at(cubin, table));

    if (offset >= strings.length)
        return slice_of("");
    return (struct slice){strings.start + offset,
                          strnlen(strings.start + offset, strings.length - offset)};
}

static bool extend(struct cubin *cubin, uint64_t offset, uint64_t size, size_t limit)
{
    if (offset > limit || size > limit - offset)
        return false;
    if (offset + size > cubin->size)
        cubin->size = offset + size;
    return true;
}

bool cubin_open(struct cubin *cubin, const void *bytes, size_t size, struct ptx_error *err)
{
    const Elf64_Ehdr *header = &cubin->header;
    size_t limit = size < IMAGE_MAX_BYTES ? size : IMAGE_MAX_BYTES;

    *cubin = (struct cubin){.bytes = bytes};
    if (!extend(cubin, 0, sizeof *header, limit))
        return error_fill(err, PTX_BAD_IMAGE, "the cubin has no header");
    memcpy(&cubin->header, bytes, sizeof *header);
    if (header->e_ident[EI_CLASS] != ELFCLASS64 || header->e_machine != EM_CUDA)
        return error_fill(err, PTX_BAD_IMAGE, "the ELF file is not a 64-bit cubin");

    bool fits = extend(cubin, header->e_shoff, header->e_shnum * sizeof(Elf64_Shdr), limit) &&
                extend(cubin, header->e_phoff, header->e_phnum * sizeof(Elf64_Phdr), limit);

    for (unsigned index = 0; fits && index < header->e_shnum; index++) {
        Elf64_Shdr section = section_at(cubin, index);

        fits = !has_contents(&section) || extend(cubin, section.sh_offset, section.sh_size, limit);
    }
    return fits || error_fill(err, PTX_BAD_IMAGE, "the cubin is cut short, or larger than 1 GiB");
}

unsigned cubin_architecture(const struct cubin *cubin)
{
    constexpr int FIRST_WITH_SHIFTED_FLAGS = 8;
    bool is_shifted = cubin->header.e_ident[EI_ABIVERSION] >= FIRST_WITH_SHIFTED_FLAGS;

    return cubin->header.e_flags >> (is_shifted ? 8 : 0) & 0xff;
}

struct ptx_bytes cubin_carrying(const struct cubin *cubin, struct slice text)
{
    /* Some programs drop the last byte, taking it for the end of a string. */
    constexpr int PADDING = 8;
    Elf64_Ehdr header = cubin->header;
    Elf64_Shdr added = {
        .sh_type = SECTION_CARRIED_TEXT, .sh_offset = cubin->size, .sh_size = text.length};
    size_t table_bytes = header.e_shnum * sizeof added;
    size_t table_offset = aligned_up(cubin->size + text.length, PADDING);
    size_t size = table_offset + table_bytes + sizeof added + PADDING;
    char *bytes = memory_aligned(size);

    memcpy(bytes, cubin->bytes, cubin->size);
    if (!text.length)
        return (struct ptx_bytes){bytes, cubin->size + PADDING};
    memcpy(bytes + cubin->size, text.start, text.length);
    memcpy(mempcpy(bytes + table_offset, cubin->bytes + header.e_shoff, table_bytes), &added,
           sizeof added);
    header.e_shoff = table_offset;
    header.e_shnum++;
    return (struct ptx_bytes){memcpy(bytes, &header, sizeof header), size};
}

struct slice cubin_carried_text(const struct cubin *cubin)
{
    Elf64_Shdr last = section_at(cubin, cubin->header.e_shnum - 1);

    return last.sh_type == SECTION_CARRIED_TEXT ? contents_of(cubin, last) : (struct slice){};
}

static void add_parameter(struct ptx_kernel *kernel, const uint32_t words[3], bool is_large,
                          struct arena *arena)
{
    uint32_t ordinal = words[1] & 0xffff;
    struct ptx_parameter parameter = {words[1] >> 16,
                                      is_large ? words[2] & 0xffff : words[2] >> 18};

    /* The last parameter comes first. */
    if (!kernel->parameters && ordinal < MAX_PARAMETERS) {
        kernel->parameter_count = ordinal + 1;
        kernel->parameters = arena_take(arena, kernel->parameter_count * sizeof parameter);
    }
    if (!kernel->parameters || ordinal >= kernel->parameter_count)
        return;
    ((struct ptx_parameter *)kernel->parameters)[ordinal] = parameter;
    if (parameter.offset + parameter.size > kernel->parameter_bytes)
        kernel->parameter_bytes = parameter.offset + parameter.size;
}

static void read_records(struct ptx_kernel *kernel, struct slice records, struct arena *arena)
{
    struct record record;
    uint32_t words[3];

    for (size_t next = 0; next + sizeof record <= records.length;) {
        memcpy(&record, records.start + next, sizeof record);
        next += sizeof record;
        if (record.format != FORMAT_WITH_PAYLOAD)
            continue;
        if (record.size == sizeof words && next + sizeof words <= records.length) {
            memcpy(words, records.start + next, sizeof words);
            if (record.attribute == MAX_THREADS)
                kernel->max_threads = words[0] * words[1] * words[2];
            if (record.attribute == PARAMETER || record.attribute == LARGE_PARAMETER)
                add_parameter(kernel, words, record.attribute == LARGE_PARAMETER, arena);
        }
        next += record.size;
    }
}

static void add_variable(const struct cubin *cubin, struct module *module, struct slice name,
                         const Elf64_Sym *entry)
{
    Elf64_Shdr section = section_at(cubin, entry->st_shndx);
    struct slice place = string_at(cubin, cubin->header.e_shstrndx, section.sh_name);
    struct slice contents = contents_of(cubin, section);
    bool is_constant = slice_starts(place, ".nv.constant3");

    if ((!is_constant && !slice_starts(place, ".nv.global")) || entry->st_size > IMAGE_MAX_BYTES)
        return;

    struct symbol *symbol = module_add_described(module, name, SYMBOL_VARIABLE);

    symbol->variable.size = entry->st_size;
    symbol->variable.is_constant = is_constant;
    symbol->variable.is_managed = entry->st_other & SYMBOL_IS_MANAGED;
    if (entry->st_value < contents.length && entry->st_size <= contents.length - entry->st_value)
        symbol->first_value =
            arena_text(&module->arena, contents.start + entry->st_value, entry->st_size);
}

static void add_symbols(const struct cubin *cubin, struct module *module, Elf64_Shdr table)
{
    struct slice entries = contents_of(cubin, table);
    Elf64_Sym entry;

    for (size_t next = 0; next + sizeof entry <= entries.length; next += sizeof entry) {
        memcpy(&entry, entries.start + next, sizeof entry);

        struct slice name = string_at(cubin, table.sh_link, entry.st_name);
        int type = ELF64_ST_TYPE(entry.st_info);

        if (!name.length || table_get(module->names, name))
            continue;
        if (type == STT_FUNC && entry.st_other & SYMBOL_IS_KERNEL)
            module_add_described(module, name, SYMBOL_KERNEL);
        else if (type == STT_OBJECT || type == SYMBOL_CUDA_OBJECT)
            add_variable(cubin, module, name, &entry);
    }
}

void cubin_describe(const struct cubin *cubin, struct module *module)
{
    for (unsigned index = 0; index < cubin->header.e_shnum; index++)
        if (section_at(cubin, index).sh_type == SHT_SYMTAB)
            add_symbols(cubin, module, section_at(cubin, index));
    for (unsigned index = 0; index < cubin->header.e_shnum; index++) {
        Elf64_Shdr section = section_at(cubin, index);
        struct slice name = string_at(cubin, cubin->header.e_shstrndx, section.sh_name);
        struct symbol *symbol =
            slice_starts(name, INFO)
                ? table_get(module->names,
                            (struct slice){name.start + strlen(INFO), name.length - strlen(INFO)})
                : nullptr;

        if (symbol && symbol->kind == SYMBOL_KERNEL && !symbol->kernel.has_ptx)
            read_records(&symbol->kernel, contents_of(cubin, section), &module->arena);
    }
}
