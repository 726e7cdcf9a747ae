/* Reads the text of one rule. */
#pragma once

#include "rule.h"

/* A part of a rule's text. */
struct span {
    size_t start, length;
};

/* Parses `length` bytes. On success free with rule_free(). On failure `bad` is the wrong part. */
[[nodiscard]] bool rule_parse(struct rule *rule, const char *text, size_t length, struct span *bad,
                              struct error *err);
