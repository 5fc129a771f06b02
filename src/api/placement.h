/* Where a request's elements lie. */
#ifndef BRIM_API_PLACEMENT_H
#define BRIM_API_PLACEMENT_H

#include "api/request.h"

/* Checks the layout, or works out the packed one, and completes the request from it. */
brim_status request_place(request *r);

#endif
