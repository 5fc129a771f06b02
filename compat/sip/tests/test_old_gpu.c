/* A machine whose only GPU is too old, on the simulated driver. */
#include "simulator/simulator.h"

#include <acl/acl.h>

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

static void device_0_is_the_cpu_where_the_gpu_is_too_old(void **state)
{
    simulator_model old = SIMULATOR_TURING;

    (void)state;
    old.limits.architecture = 61;
    simulator_install(&old);
    unsetenv("BRIMSTONE_DEVICE");
    assert_int_equal(aclInit(NULL), ACL_SUCCESS);
    assert_int_equal(aclrtSetDevice(0), ACL_SUCCESS);
    assert_int_equal(simulator_live_objects(), 0);
    assert_int_equal(aclFinalize(), ACL_SUCCESS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(device_0_is_the_cpu_where_the_gpu_is_too_old)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
