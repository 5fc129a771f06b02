#include "brimstone.h"

#define QUOTED(number) #number
#define DOTTED(major, minor, patch) QUOTED(major) "." QUOTED(minor) "." QUOTED(patch)

const char *brim_version(void)
{
    return DOTTED(BRIM_VERSION_MAJOR, BRIM_VERSION_MINOR, BRIM_VERSION_PATCH);
}
