/* cuSPARSE's descriptors. They are the vendor's own, so it is asked what they hold. */
#pragma once

#include "request.h"
#include "state/handle_list.h"

/* Appends the addresses that the call may write through its descriptors. False if they are not
 * known. It leaves the monitor. */
bool sparse_list_outputs(const struct request *request, struct handle_list *addresses);
