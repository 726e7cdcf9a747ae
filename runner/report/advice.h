/* What each kind of finding means, and what usually fixes it. */
#pragma once

#include "model/model.h"

struct advice {
    const char *meaning;
    const char *fix;
    int precedence; /* the lowest is nearest the root cause, and is the one to fix first */
};

extern const struct advice advice[FINDING_KIND_COUNT];

/* The judge's own advice on `finding`, or else that of its kind. */
const char *advice_fix(const struct finding *finding);
