from contextlib import closing

import pytest


@pytest.fixture(scope="session")
def _session_cluster(tmp_path_factory):
    from support.dask_cluster import DaskCluster

    with closing(DaskCluster(tmp_path_factory.mktemp("dask"))) as cluster:
        yield cluster


@pytest.fixture
def cluster(_session_cluster):
    """A scheduler with two workers."""
    _session_cluster.ensure_workers(2)
    return _session_cluster
