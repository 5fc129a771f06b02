/* Arrays in .npy files and pictures. */
#ifndef CLI_ARRAY_FILE_H
#define CLI_ARRAY_FILE_H

#include "array/array.h"

/* Goes by the file's content. A picture has the shape (pages, channels, height, width), without either of the first two
 * where that is 1. Writing to the elements does not change the file. */
bool array_load(array *a, const input *in);

/* For a packed array. */
bool array_write_npy(output *out, const array *a);

/* Opens an output that is named .npy or .png, and says which. */
bool array_open_output(output *out, const char *path, bool *is_picture);

#endif
