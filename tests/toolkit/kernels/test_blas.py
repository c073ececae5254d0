from threadpoolctl import threadpool_info, threadpool_limits

from namt_toolkit.kernels.blas import limit_blas_threads


def get_thread_counts():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}


def test_limit_blas_threads_with_overlapping_contexts_restores_after_the_last():
    with threadpool_limits(2, user_api="blas"):
        original_counts = get_thread_counts()
        first, second = limit_blas_threads(), limit_blas_threads()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert get_thread_counts() <= {1}
        assert get_thread_counts() == original_counts
