/* What the suite's tests share. One process runs them on one target. */
#ifndef BRIM_TESTS_SUITE_H
#define BRIM_TESTS_SUITE_H

#include "target.h"
#include "trial.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>

#include <cmocka.h>

typedef enum effort { EFFORT_QUICK, EFFORT_USUAL, EFFORT_FULL } effort;

typedef struct suite_state {
    const target *target;
    brim_device *device;
    effort effort;
    int shard;
    int shards;
} suite_state;

extern suite_state suite;

/* An entry in a list of tests. If it crashes, the scenario at work is printed. */
#define TEST(function) cmocka_unit_test_teardown(function, report_unfinished)
int report_unfinished(void **state);

int64_t by_effort(int64_t quick, int64_t usual, int64_t full);

/* The simulator is slow to run a kernel, and a GPU to compile one. */
int64_t by_target(int64_t cpu, int64_t simulator, int64_t gpu);

/* Deals out pieces of work among the shards: whether the next one is this process's. */
bool is_my_turn(void);

/* Whether a scenario with this many points suits the target and the effort. */
bool fits(int64_t points);

/* Holds a scenario to the oracle. A failure is printed with the command that repeats it, and the test goes on. */
void check_scenario(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Fails the test if any of those did. */
void assert_scenarios_passed(void);

/* A list of strings, with NULL after the last. */
#define LINES(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Both of the above, for each of these that fits. The test is skipped if none does. */
void assert_scenarios_pass(const char *const *lines);

void skip_unless_on(target_kind kind);

/* Of each length from `from` up to `to`. Meanwhile a GPU's bounded cache of kernels may grow by the slack. */
void plan_and_destroy(int64_t from, int64_t to);
enum { KERNEL_CACHE_SLACK_BYTES = 16 << 20 };

/* trial_begin() and trial_prepare(), which must succeed. */
void start_trial(trial *t, const char *line);

/* trial_end(), which must find no failure. */
void finish_trial(trial *t);

#define FFT(...) (&(brim_fft){BRIM_FFT_INIT, __VA_ARGS__})
#define LAYOUT(...) (&(brim_layout){BRIM_LAYOUT_INIT, __VA_ARGS__})
#define STEPS(...) (&(brim_steps){BRIM_STEPS_INIT, __VA_ARGS__})
#define RUN(...) (&(brim_run){BRIM_RUN_INIT, __VA_ARGS__})

#define assert_ok(call) assert_status_at(call, BRIM_OK, "", __FILE__, __LINE__)

/* The call gives `status`, and the message contains `words`. */
#define assert_fails(call, status, words) assert_status_at(call, status, words, __FILE__, __LINE__)
#define assert_refused(call, words) assert_fails(call, BRIM_ERROR_ARGUMENT, words)
void assert_status_at(brim_status status, brim_status expected, const char *words, const char *file, int line);

/* Each returns how many tests failed. */
int run_sweep_tests(void);
int run_descriptor_tests(void);
int run_call_tests(void);
int run_overlap_tests(void);
int run_device_tests(void);
int run_workspace_tests(void);
int run_pitfall_tests(void);
int run_scaling_tests(void);
int run_step_tests(void);
int run_thread_tests(void);
int run_failure_tests(void);
int run_pipeline_tests(void);
int run_host_array_tests(void);
int run_ring_tests(void);
int run_r2r_tests(void);
int run_half_tests(void);
int run_convolution_tests(void);
int run_stft_tests(void);
int run_istft_tests(void);
int run_filtering_tests(void);
int run_hardware_tests(void);
int run_huge_tests(void);

#endif
