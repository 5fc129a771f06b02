/* The commands that only describe: devices and plan. */
#include "commands/commands.h"

#include "base/report.h"
#include "problem_string.h"

#include <stdlib.h>

static void print_device(const brim_device_info *info)
{
    const char *unit = info->type == BRIM_DEVICE_CPU ? "thread" : "multiprocessor";

    printf("%-8s %s, %s, %d %s%s, %.1f GiB\n", info->name, info->model, info->architecture, info->threads, unit,
           info->threads == 1 ? "" : "s", (double)info->memory_bytes / (1 << 30));
}

static bool print_open_device(const brim_device *device)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};

    if (!SUCCEEDED(brim_device_describe(device, &info)))
        return false;
    print_device(&info);
    return true;
}

bool command_devices(const options *o)
{
    brim_device_info info = {BRIM_DEVICE_INFO_INIT};
    brim_device *device;

    if (o->device) {
        const bool printed = SUCCEEDED(brim_device_open(&device, o->device)) && print_open_device(device);

        brim_device_close(device);
        return printed;
    }
    for (int i = 0; i < brim_device_count(); i++) {
        if (!SUCCEEDED(brim_device_list(i, &info)))
            return false;
        print_device(&info);
    }

    const char *failure = brim_gpu_failure();

    if (failure)
        WARN("no GPU can be used: %s", failure);
    return true;
}

/* The problem may be quoted or not. */
static bool read_problem(const options *o, brim_fft *fft)
{
    char *text = allocate_text("%s", o->operands[1]);
    problem_error error;

    for (int i = 2; text && i < o->operand_count; i++) {
        char *longer = allocate_text("%s %s", text, o->operands[i]);

        free(text);
        text = longer;
    }

    const bool parsed = text && (problem_parse(text, fft, &error) || FAIL("%s", error.message));

    free(text);
    return parsed;
}

bool command_plan(const options *o)
{
    brim_fft fft;
    brim_device *device = NULL;
    brim_plan *plan = NULL;
    const bool planned = read_problem(o, &fft) && SUCCEEDED(brim_device_open(&device, o->device)) &&
                         SUCCEEDED(brim_plan_fft(&plan, device, &fft)) && print_open_device(device);

    if (planned)
        fputs(brim_plan_describe(plan), stdout);
    brim_plan_destroy(plan);
    brim_device_close(device);
    return planned;
}
