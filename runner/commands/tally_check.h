/* Decides, from the tally, whether a run did what was asked of it. */
#pragma once

#include "tally.h"

enum unfired_policy {
    UNFIRED_FAILS,
    UNFIRED_IS_ALLOWED,
    UNFIRED_SKIPS, /* a command that passed with no fault prints the line that CTest skips on */
};

/* Says on stderr what is wrong, and returns whether the command's own status stands. */
bool tally_stands(const struct tally *tally, const struct spec *spec, enum unfired_policy policy,
                  bool command_passed);

bool tally_has_fault(const struct tally *tally, const struct spec *spec);

/* Prints the line on which CTest shows a test as skipped. */
void tally_say_skipped(const char *reason);

/* Tells an enclosing `gpufault run` what this one's processes did. */
void tally_pass_on(const struct tally *tally, const struct spec *spec, struct tally *enclosing);
