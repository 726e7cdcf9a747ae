/* A whole spec: rules, separated by commas, semicolons or line ends, with # comments. */
#pragma once

#include "rule.h"

constexpr int SPEC_MAX_BYTES = 8 << 20;
constexpr int SPEC_MAX_RULES = 1024;

struct spec {
    struct rule *rules;
    size_t rule_count;
};

/* On success free with spec_free(). On failure `err` shows the rule and points at its bad part. */
[[nodiscard]] bool spec_parse(struct spec *spec, const char *text, struct error *err);
void spec_free(struct spec *spec);

/* The same for rules that are given to a whole process, which cannot name a thread. */
[[nodiscard]] bool spec_parse_for_process(struct spec *spec, const char *text, struct error *err);

bool spec_is_random(const struct spec *spec);

/* Returns the text of a spec file, for the caller to free, or NULL after filling `err`. */
char *spec_read_file(const char *path, struct error *err);
