/* Whether this machine has an NVIDIA driver, which is what the device `auto` depends on. */
#pragma once

/* Whether the kernel's part is there. Cheap, and loads nothing. */
bool driver_is_in_kernel(void);

/* Whether any part is there, working or not. A stub library does not count. May load libcuda, but
 * does not initialise it. */
bool driver_is_installed(void);
