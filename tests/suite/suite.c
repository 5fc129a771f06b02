#include "suite.h"

#include "convolution_trial.h"

#include <stdio.h>
#include <string.h>

suite_state suite = {.effort = EFFORT_USUAL, .shards = 1};

static char at_work[SCENARIO_TEXT_BYTES];
static int failed_scenarios;

int64_t by_effort(int64_t quick, int64_t usual, int64_t full)
{
    return (const int64_t[]){quick, usual, full}[suite.effort];
}

int64_t by_target(int64_t cpu, int64_t simulator, int64_t gpu)
{
    return (const int64_t[]){
        [TARGET_CPU] = cpu, [TARGET_SIMULATOR] = simulator, [TARGET_GPU] = gpu}[suite.target->kind];
}

bool is_my_turn(void)
{
    static int turn;

    return turn++ % suite.shards == suite.shard;
}

bool fits(int64_t points)
{
    return points <= by_effort(1 << 16, 1 << 21, 1 << 23) / by_target(1, 2, 1);
}

static void print_failure(const char *reason)
{
    print_error("%s\n    check %s '%s'\n", reason, suite.target->name, at_work);
}

int report_unfinished(void **state)
{
    (void)state;
    if (at_work[0])
        print_failure("the test ended during:");
    at_work[0] = '\0';
    failed_scenarios = 0;
    return 0;
}

static bool report(verdict v)
{
    if (v.failed)
        print_failure(v.reason);
    at_work[0] = '\0';
    return !v.failed;
}

void check_scenario(const char *format, ...)
{
    va_list arguments;
    trial t;

    va_start(arguments, format);
    (void)vsnprintf(at_work, sizeof at_work, format, arguments);
    va_end(arguments);
    if (is_convolution_line(at_work)) {
        failed_scenarios += !report(convolution_check(suite.device, at_work, false, true));
        return;
    }
    trial_begin(&t, suite.device, at_work);
    trial_complete(&t);
    failed_scenarios += !report(trial_end(&t));
}

void assert_scenarios_passed(void)
{
    assert_int_equal(failed_scenarios, 0);
}

static bool scenario_fits(const char *line)
{
    verdict v = {0};
    scenario s;

    if (!scenario_parse(&s, line, &v))
        fail_msg("%s: %s", line, v.reason);
    scenario_release(&s);
    return fits(shape_elements(&s.out));
}

void assert_scenarios_pass(const char *const *lines)
{
    bool any = false;

    for (; *lines; lines++)
        if (scenario_fits(*lines)) {
            any = true;
            if (is_my_turn())
                check_scenario("%s", *lines);
        }
    assert_scenarios_passed();
    if (!any)
        skip();
}

void start_trial(trial *t, const char *line)
{
    (void)snprintf(at_work, sizeof at_work, "%s", line);
    if (!trial_begin(t, suite.device, line) || !trial_prepare(t))
        finish_trial(t);
}

void finish_trial(trial *t)
{
    assert_true(report(trial_end(t)));
}

void assert_status_at(brim_status status, brim_status expected, const char *words, const char *file, int line)
{
    if (status != expected || !strstr(brim_last_error(), words))
        fail_msg("%s:%d: expected %s \"%s\", got %s \"%s\"", file, line, brim_status_name(expected), words,
                 brim_status_name(status), status == BRIM_OK ? "" : brim_last_error());
}

void plan_and_destroy(int64_t from, int64_t to)
{
    for (int64_t n = from; n < to; n++) {
        brim_plan *plan;

        assert_ok(brim_plan_fft(&plan, suite.device, FFT(.n = {n})));
        brim_plan_destroy(plan);
    }
}

void skip_unless_on(target_kind kind)
{
    if (suite.target->kind != kind)
        skip();
}
