#include "simulator.h"

static thread_local struct simulator_remark pending;

bool simulator_take_remark(struct simulator_remark *remark)
{
    if (!pending.text[0])
        return false;
    *remark = pending;
    pending.text[0] = '\0';
    return true;
}
