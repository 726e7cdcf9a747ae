#include "report/fingerprint.h"

#include "model/json.h"
#include "symbols/names.h"

/* A helper may be safe from one caller and not from the next, so the caller is part of it. */
static const struct frame *user_caller(const GPtrArray *stack)
{
    bool passed_first = false;

    for (unsigned i = 0; stack && i < stack->len; i++) {
        const struct frame *frame = stack->pdata[i];

        if (!frame->foreign && passed_first)
            return frame;
        passed_first = passed_first || !frame->foreign;
    }
    return nullptr;
}

static const struct frame *cause_frame(const struct finding *finding)
{
    const struct location *cause = finding ? finding_cause(finding) : nullptr;

    return cause ? stack_user_frame(cause->stack) : nullptr;
}

/* Takes over `text`, which may be NULL. */
static void set_part(json_t *fingerprint, const char *name, char *text)
{
    if (text)
        json_object_set_new(fingerprint, name, json_text(g_strstrip(text)));
    g_free(text);
}

static char *function_of(const struct frame *frame)
{
    if (!frame)
        return nullptr;
    return frame->function ? name_bare(frame->function) : g_strdup(frame->module);
}

json_t *fingerprint_of(const struct trial *trial, const struct finding *finding)
{
    const struct frame *frame = stack_user_frame(trial->stack);
    const struct frame *cause = cause_frame(finding);
    json_t *fingerprint = json_object();

    set_part(fingerprint, "file",
             frame && frame->file ? g_path_get_basename(frame->file) : nullptr);
    set_part(fingerprint, "function", function_of(frame));
    set_part(fingerprint, "caller", function_of(user_caller(trial->stack)));
    set_part(fingerprint, "call", g_strdup(trial->function));
    set_part(fingerprint, "kind",
             g_strdup(finding ? finding_kind_names[finding->kind] : verdict_names[trial->verdict]));
    set_part(fingerprint, "source", g_strdup(frame ? frame->source : nullptr));
    set_part(fingerprint, "cause", g_strdup(cause ? cause->source : nullptr));
    return fingerprint;
}

static void key_append(GString *key, const char *text)
{
    for (; text && *text && !g_str_has_prefix(text, "//") && !g_str_has_prefix(text, "/*"); text++)
        if (!g_ascii_isspace(*text))
            g_string_append_c(key, *text);
    g_string_append_c(key, '\n');
}

char *fingerprint_key(const json_t *fingerprint, unsigned left_out)
{
    static const struct {
        const char *name;
        unsigned part_of;
    } parts[] = {{"file", KEY_SOURCE},
                 {"function", 0},
                 {"caller", 0},
                 {"call", 0},
                 {"kind", KEY_KIND},
                 {"source", KEY_SOURCE},
                 {"cause", KEY_SOURCE | KEY_KIND}};
    GString *key = g_string_new(nullptr);

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        if (!(parts[i].part_of & left_out))
            key_append(key, json_string_value(json_object_get(fingerprint, parts[i].name)));
    return g_string_free(key, false);
}

char *fingerprint_place(const struct trial *trial)
{
    static const char *const parts[][2] = {
        {"function", " in "}, {"caller", " from "}, {"file", ", "}, {"source", ": "}};
    json_auto_t *fingerprint = fingerprint_of(trial, nullptr);
    GString *place = g_string_new(nullptr);

    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        const char *text = json_string_value(json_object_get(fingerprint, parts[i][0]));

        if (text)
            g_string_append(place, parts[i][1]);
        if (text && i + 1 < G_N_ELEMENTS(parts))
            g_string_append(place, text);
        else if (text)
            key_append(place, text);
    }
    return g_strchomp(g_string_free(place, false));
}

char *fingerprint_digest(const struct trial *trial, const struct finding *finding)
{
    json_auto_t *fingerprint = fingerprint_of(trial, finding);
    g_autofree char *key = fingerprint_key(fingerprint, 0);

    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
}

char *fingerprint_instance(const struct trial *trial, const struct finding *finding)
{
    g_autofree char *call = frame_identity(stack_user_frame(trial->stack));
    g_autofree char *caller = frame_identity(user_caller(trial->stack));
    g_autofree char *cause = frame_identity(cause_frame(finding));

    return g_strjoin("\n", call, caller, cause, nullptr);
}
