#include "commands/launch.h"
