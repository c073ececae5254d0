import numpy as np
import pytest

from namt_toolkit.kernels import spill_files
from namt_toolkit.kernels.spill_files import SpillFile, SpillReader

RECORD = np.dtype([("key", np.int64), ("index", np.int64)])


def make_records(count):
    rng, records = np.random.default_rng(0), np.empty(count, RECORD)
    records["key"] = rng.choice(rng.integers(-(2**63), 2**63, 50), count)
    records["index"] = np.arange(count)
    return records


def test_read_block_across_files_and_batches_groups_keys_in_write_order(tmp_path, monkeypatch):
    monkeypatch.setattr(spill_files, "SHARD_RECORDS", 40)
    records = make_records(600)
    batches = np.split(records, [100, 100, 350])
    files = [SpillFile.write_batches(group, tmp_path) for group in (batches[:3], batches[3:])]
    reader = SpillReader(RECORD, files)
    shards = [shard for block in reader.plan_blocks(200) for shard in reader.read_block(block)]
    assert len(shards) > 3 and sum(map(len, shards)) == len(records)
    for shard in shards:
        for key in set(shard["key"]):
            assert np.array_equal(shard[shard["key"] == key], records[records["key"] == key])
    reader.delete_files()
    assert not list(tmp_path.iterdir())


def test_read_block_from_truncated_file_raises(tmp_path):
    file = SpillFile.write_batches([make_records(10)], tmp_path)
    file.path.write_bytes(file.path.read_bytes()[:-1])
    with pytest.raises(OSError, match="truncated"):
        SpillReader(RECORD, [file]).read_block([0, spill_files.BUCKET_COUNT])
