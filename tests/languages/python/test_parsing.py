import gc
import time
from concurrent.futures import ThreadPoolExecutor

from fixhunt.languages.python.syntax import parse


def test_threads_may_parse_at_once_though_a_collection_switches_between_them():
    def let_another_thread_run(_phase, _info):
        time.sleep(0)

    sources = [b"a = " + b"[" * depth + b"1, " * 500 + b"]" * depth for depth in range(1, 21)]
    usual = gc.get_threshold()
    gc.callbacks.append(let_another_thread_run)
    gc.set_threshold(100, 10**6, 10**6)
    try:
        with ThreadPoolExecutor(4) as pool:
            trees = list(pool.map(parse, sources))
    finally:
        gc.set_threshold(*usual)
        gc.callbacks.remove(let_another_thread_run)
    assert all(trees)
