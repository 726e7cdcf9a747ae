/* Which of the machine's devices the program sees. CUDA_VISIBLE_DEVICES is read at the first use.
 */
#pragma once

constexpr int DEVICE_UUID_BYTES = 16;
constexpr int DEVICE_UUID_TEXT_BYTES = sizeof "GPU-00000000-0000-0000-0000-000000000000";

void devices_start(unsigned installed_count);

int devices_count(void);
bool device_exists(int device);

/* These count every device of the machine, as NVML does. */
int devices_installed(void);
int device_installed_as(int device);
int device_visible_as(int installed); /* -1 if it is hidden */
void device_uuid(int installed, unsigned char uuid[DEVICE_UUID_BYTES]);
void device_uuid_text(int installed, char text[DEVICE_UUID_TEXT_BYTES]);
