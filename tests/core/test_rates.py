import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

from scratchpad.core.users.rates import RateLimiter, RateLimitError
from scratchpad.errors import LimitError


def admitted(limiter, key, now_ms):
    try:
        limiter.admit(key, now_ms)
    except RateLimitError:
        return False
    return True


def test_a_refusal_says_exactly_when_to_retry():
    limiter = RateLimiter(2)
    limiter.admit("a", 0)
    limiter.admit("a", 30_000)
    with pytest.raises(LimitError, match=r"2 calls a minute.*Retry in 20 s") as refusal:
        limiter.admit("a", 40_500)
    assert refusal.value.retry_seconds == 20
    assert [admitted(limiter, "a", ms) for ms in (59_999, 60_000, 89_999, 90_000)] == [False, True] * 2


def test_keys_are_counted_apart_and_zero_is_no_limit():
    one, unlimited = RateLimiter(1), RateLimiter(0)
    assert [admitted(one, key, 0) for key in "abab"] == [True, True, False, False]
    assert all(admitted(unlimited, "a", 0) for _ in range(100))


def test_a_clock_set_back_locks_nobody_out():
    limiter = RateLimiter(1)
    limiter.admit("a", 3_600_000)
    assert admitted(limiter, "a", 0)


def test_threads_share_the_limit_exactly():
    limiter = RateLimiter(500)
    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(lambda _: admitted(limiter, "a", 0), range(1000))) == 500


@pytest.mark.parametrize(("most_keys", "step_ms"), [(10, 0), (100_000, 6000)])
def test_memory_does_not_grow_with_the_keys_seen(most_keys, step_ms):
    limiter = RateLimiter(5, most_keys=most_keys)
    tracemalloc.start()
    try:
        for number in range(5000):
            limiter.admit(str(number), number * step_ms)
        held, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert held < 200_000
