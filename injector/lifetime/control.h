/* FAULT_CONTROL: a thread that takes new rules from `gpufault set`. */
#pragma once

#include "error.h"

[[nodiscard]] bool control_start(struct error *err);

void control_after_fork_in_child(void);
