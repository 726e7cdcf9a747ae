/* NVIDIA's maths libraries and PyTorch's spend most of a forked trial's time freeing their tables
 * at exit, which no verdict depends on. */
#pragma once

/* In the parent, before their constructors run: they then register no exit handlers. */
void exit_handlers_spare(void);
