/* Coverage as an LCOV trace file, in which only the lines with GPU calls count. */
#include "report/formats.h"
#include "report/text.h"

static unsigned line_hits(const struct covered_line *line)
{
    unsigned hits = 0;

    for (unsigned i = 0; line->tested && i < line->sites->len; i++)
        hits += ((const struct covered_site *)line->sites->pdata[i])->trials->len;
    return hits;
}

static void end_file(GString *out, unsigned found, unsigned hit)
{
    if (found > 0)
        g_string_append_printf(out, "LF:%u\nLH:%u\nend_of_record\n", found, hit);
}

void lcov_write(GString *out, const struct summary *summary)
{
    const char *file = nullptr;
    unsigned found = 0, hit = 0;

    g_string_append(out, "TN:gpufault\n");
    for (unsigned i = 0; summary->coverage.is_measured && i < summary->coverage.lines->len; i++) {
        const struct covered_line *line = summary->coverage.lines->pdata[i];

        if (!line->counted)
            continue;
        if (line->frame->file != file) {
            g_autofree char *name = text_one_line(line->frame->file);

            end_file(out, found, hit);
            g_string_append_printf(out, "SF:%s\n", name);
            file = line->frame->file;
            found = hit = 0;
        }
        g_string_append_printf(out, "DA:%d,%u\n", line->frame->line, line_hits(line));
        found++;
        hit += line->tested;
    }
    end_file(out, found, hit);
}
