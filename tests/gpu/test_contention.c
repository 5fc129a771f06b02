/* Blocks of fused passes wait for one another. On a real GPU, they must end, with the same bits, while other streams
 * and processes compete for its multiprocessors. */
#include "problem_string.h"
#include "target.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PROCESSES = 3, ROUNDS = 8, CALLS = 25, PATIENCE_SECONDS = 300 };

/* They meet in the output, in a ring, beside a third pass, and three at a time. */
static const char *const PROBLEMS[] = {"c2c 512x512 b48", "r2c 262144 b96", "c2c 16777216", "c2c 200003 b32"};

typedef struct competitor {
    const char *name;
    brim_plan *plan;
    brim_run run;
    void *in;
    void *out;
    size_t out_bytes;
    void *alone; /* the result on a GPU that the process left idle */
} competitor;

static void require(brim_status status)
{
    if (status != BRIM_OK)
        errx(EXIT_FAILURE, "%s", brim_last_error());
}

static void *download_result(brim_device *device, const competitor *c)
{
    void *host = malloc(c->out_bytes);

    require(host ? brim_stream_synchronize(device, c->run.stream) : BRIM_ERROR_MEMORY);
    require(brim_copy(device, host, c->out, c->out_bytes));
    return host;
}

static void upload_input(brim_device *device, void *in, size_t bytes)
{
    float *host = malloc(bytes);

    for (size_t i = 0; host && i < bytes / sizeof *host; i++)
        host[i] = (float)(i * i % 65521);
    require(brim_copy(device, in, host, bytes));
    free(host);
}

static competitor prepare(brim_device *device, const char *name)
{
    competitor c = {name, .run = {BRIM_RUN_INIT}};
    brim_fft fft;

    require(problem_parse(name, &fft, NULL) ? brim_plan_fft(&c.plan, device, &fft) : BRIM_ERROR_ARGUMENT);
    if (!strstr(brim_plan_describe(c.plan), "through L2"))
        warnx("%s has no fused passes on this GPU", name);
    c.out_bytes = problem_output_bytes(&fft);
    require(brim_stream_create(device, &c.run.stream));
    require(brim_alloc(device, &c.in, problem_input_bytes(&fft)));
    require(brim_alloc(device, &c.out, c.out_bytes));
    upload_input(device, c.in, problem_input_bytes(&fft));
    require(brim_execute(c.plan, c.in, c.out, &c.run));
    c.alone = download_result(device, &c);
    return c;
}

/* The output is spoilt before each call, so that a block that starts too early reads no earlier call's values. */
static void run_round(brim_device *device, const competitor *competitors, int count)
{
    for (int call = 0; call < CALLS * count; call++) {
        const competitor *c = &competitors[call % count];

        require(brim_fill_async(device, c->out, UINT8_MAX, c->out_bytes, c->run.stream));
        require(brim_execute(c->plan, c->in, c->out, &c->run));
    }
    for (const competitor *c = competitors; c < competitors + count; c++) {
        void *result = download_result(device, c);

        if (memcmp(result, c->alone, c->out_bytes) != 0)
            errx(EXIT_FAILURE, "%s gave other bits under contention", c->name);
        free(result);
    }
}

/* Ending the process frees everything. */
static int compete(void)
{
    competitor competitors[COUNT_OF(PROBLEMS)];
    brim_device *device;

    alarm(PATIENCE_SECONDS);

    const int opened = target_open(target_named("cuda"), &device);

    for (int i = 0; opened == EXIT_SUCCESS && i < COUNT_OF(PROBLEMS); i++)
        competitors[i] = prepare(device, PROBLEMS[i]);
    for (int round = 0; opened == EXIT_SUCCESS && round < ROUNDS; round++)
        run_round(device, competitors, COUNT_OF(PROBLEMS));
    return opened;
}

int main(void)
{
    int result = EXIT_SUCCESS;

    for (int i = 0; i < PROCESSES; i++) {
        const pid_t child = fork();

        if (child < 0)
            err(EXIT_FAILURE, "fork");
        if (child == 0)
            return compete();
    }
    for (int status; wait(&status) > 0;)
        if (status != 0 && result != EXIT_FAILURE)
            result = WIFEXITED(status) ? WEXITSTATUS(status) : EXIT_FAILURE;
    return result;
}
