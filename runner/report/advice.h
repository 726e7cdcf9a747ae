/* What each kind of finding means, and what usually fixes it. */
#pragma once

#include "model/model.h"

struct advice {
    const char *meaning;
    const char *fix;
    int precedence; /* of several findings at one line, the lowest is nearest the root cause */
};

extern const struct advice advice[FINDING_KIND_COUNT];
