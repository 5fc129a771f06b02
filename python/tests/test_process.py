"""The end of the interpreter, signals and fork."""

import pytest
from helpers import run_program


@pytest.mark.parametrize(
    "work",
    [
        "fft.fft2(x)",
        "fft.fft(x.real, next(sizes)), plan_cache.clear()",
        "brimstone.Plan('fft', x, next(sizes))",
        "brimstone.scale(x, 1)",
        "list(brimstone.pipeline(x.ravel(), 256, device='cpu'))",
    ],
)
def test_the_interpreter_ends_under_a_working_daemon_thread(work):
    run_program(f"""
        import itertools, threading, time
        x, sizes, started = np.ones((200, 200), "c16"), itertools.count(1000), threading.Event()
        def loop():
            while True:
                {work}
                started.set()
        class SlowEnd:
            def __del__(self, sleep=time.sleep):
                sleep(0.05)  # so that the threads do ask for the GIL during shutdown
        threading.slow_end = SlowEnd()
        for _ in range(3):
            threading.Thread(target=loop, daemon=True).start()
        assert started.wait(60)
    """)


def test_a_signal_handler_may_plan_or_interrupt_at_any_point():
    """A trace function stands in for the signal, so that it arrives at each of the package's lines in turn."""
    run_program("""
        import itertools, sys
        sizes = itertools.count(1)
        def check():
            rows = next(sizes)
            assert fft.fft(np.ones((rows % 50 + 1, 4), "c8"))[0, 0] == 4
        def interrupt():
            raise KeyboardInterrupt
        check()
        plan_cache.max_bytes = 3 * plan_cache.bytes
        for handler in (check, interrupt, plan_cache.clear):
            for line in itertools.count():
                lines = itertools.count()
                def trace(frame, event, argument):
                    if next(lines) == line:
                        handler()
                    return trace
                sys.settrace(trace)
                try:
                    check()
                except KeyboardInterrupt:
                    pass
                sys.settrace(None)
                check()
                assert 0 < plan_cache.bytes <= plan_cache.max_bytes
                if next(lines) <= line:
                    break
            assert line > 100
        plan_cache.clear()
        assert (len(plan_cache), plan_cache.bytes) == (0, 0)
    """)


def test_ctrl_c_stops_a_pipeline_that_yields_nothing():
    printed = run_program("""
        import itertools, signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        try:
            signal.setitimer(signal.ITIMER_REAL, 0.1)
            list(brimstone.pipeline(itertools.repeat(np.ones(1 << 16)), 256, output="power", fold="mean"))
        except KeyboardInterrupt:
            print(next(brimstone.pipeline(np.ones(8), 8)).rows[0, 0].real)
    """)
    assert printed == "8.0\n"


def test_a_forked_child_works_whatever_other_threads_were_doing():
    run_program("""
        import itertools, os, threading, warnings
        warnings.simplefilter("ignore", DeprecationWarning)  # of forking with threads
        x = np.ones((256, 512), "c8")
        def work(n):
            assert round(fft.fft2(x, (256, n))[0, 0].real) == 256 * min(n, 512)
            list(brimstone.pipeline(x.ravel(), n, device="cpu"))
            plan_cache.clear()
        threading.Thread(target=lambda: any(map(work, itertools.cycle(range(100, 600)))), daemon=True).start()
        stream = brimstone.pipeline(x.ravel(), 512, block_frames=1, device="cpu")
        next(stream)
        for n in range(500, 510):
            if os.fork() == 0:
                work(n)
                os._exit(sum(block.frames for block in stream) != 255)
            assert os.wait()[1] == 0
    """)
