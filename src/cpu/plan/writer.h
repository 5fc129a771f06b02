/* Appends the passes of one axis to a schedule that has room for them. */
#ifndef BRIM_CPU_PLAN_WRITER_H
#define BRIM_CPU_PLAN_WRITER_H

#include "cpu/plan/job.h"
#include "cpu/plan/shape.h"

typedef struct writer {
    schedule *schedule;
    const axis_job *job;
    const axis_method *method;
    const kernel_set *kernels;
    int first_pass;
    int shared;           /* loops around all of the axis's passes */
    loop lanes;           /* ACROSS_LINES */
    int64_t tile_vectors; /* likewise */
    ptrdiff_t line_bytes;
    ptrdiff_t middle_offset; /* -1 until some transform has needed room between its passes */
} writer;

/* Sets aside that much more of BUFFER_LINE. */
view new_line(writer *w, int64_t bytes);

bool share_memory(const writer *w, const view *a, const view *b);

/* ACROSS_LINES: whether the lines could lie in their destination between passes, in whole vectors. */
bool has_lanes_in_destination(const writer *w);

/* One of the job's loops, as it moves through the buffers that `p` uses. */
loop loop_for_pass(const writer *w, const pass *p, const loop *l);

/* A pass begins with the job's loops, gains its own, of which one is over its tiles, and ends with a guess at its time,
 * from which threads are assigned. */
pass *begin_pass(writer *w, pass_kind kind, const view *from, const view *to);
void add_tile_loop(pass *p, loop lanes, int64_t tile_vectors);
void resize_tiles(pass *p, int64_t tile_vectors);
void lay_out_endpoint(pass *p, side s);
void lay_out_rows(pass *p, side s, const view *v); /* where has_rows() holds, and kernels see to any symmetry */
void guess_cycles(const writer *w, pass *p);

/* A whole pass over the first `count` numbers of a line. */
pass *add_line_pass(writer *w, pass_kind kind, const view *from, const view *to, int64_t count);

/* The copy between that end of an odd real transform and a complex line, where has_odd_line() holds. */
void add_odd_line_pass(writer *w, const view *from, const view *to, side end);

/* A pass for each of the method's factors. */
void add_transform(writer *w, const view *from, const view *to, int sign);

/* The same, or a convolution, as the method says. */
void add_complex_line(writer *w, const view *from, const view *to);

/* A real-to-real axis: one pass across lines, or its FFT along a line between a packing and an unpacking. */
void add_r2r_tiles(writer *w);
void add_r2r_line(writer *w);

/* The bytes touched since that end's numbers last were. */
int64_t reach_of(const writer *w, side end);

/* Whether its lines follow each other through the whole array, and are too short to gain from prefetching. */
bool is_fetched_unasked(const writer *w);

/* After the axis's last pass: says what each prefetches, and in what order it takes interleaved lines. */
void arrange_fetching(writer *w);

/* Makes a pass whose data is in the cache prefetch what the next iteration of its `shared` outer loops has in the
 * input, so that waiting for memory is not left to the first axis alone. */
void fetch_next_part(const array_shape *shape, int shared, pass *p);

/* The same for the pass over a far group of rows, which is dimension `own`. The next group's rows each follow one of
 * its own. */
void fetch_next_group(const array_shape *shape, int own, int shared, pass *p);

/* Marks the passes of a finished schedule that run/peeling.h is to align. */
void choose_peeling(const problem *p, schedule *s);

/* For that many more, and no others. It moves those that there are. */
brim_status make_room_for_passes(schedule *s, int count);
brim_status add_axis_passes(schedule *s, const axis_job *job, const axis_method *method);

/* Does only the steps of the job's one end that has them, on lines of `n` numbers. */
brim_status add_steps_pass(schedule *s, const axis_job *job, const kernel_set *kernels);

#endif
