#include "model/intern.h"

#include <glib.h>

constexpr int CHUNK_BYTES = 64 << 10;

/* g_intern_string() never frees the tables that it outgrows, so its memory is quadratic. */
const char *intern(const char *text)
{
    static GStringChunk *strings;

    if (!strings)
        strings = g_string_chunk_new(CHUNK_BYTES);
    return text ? g_string_chunk_insert_const(strings, text) : nullptr;
}
