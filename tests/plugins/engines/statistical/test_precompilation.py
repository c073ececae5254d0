import pytest
from numba.core.dispatcher import Dispatcher

from namt_core import Translator
from namt_core.search import rule_index
from namt_plugins.engines.statistical import precompilation


@pytest.mark.parametrize("overrides", [(), ("decoder=phrase",)])
def test_compile_search_kernels_without_training_covers_the_signatures_of_translation(
    train_tiny, monkeypatch, overrides
):
    translator = Translator.load(train_tiny(*overrides))
    requested_kernels = []
    compile_for_arguments = Dispatcher._compile_for_args

    def record_request(dispatcher, *arguments):
        requested_kernels.append(dispatcher.py_func.__name__)
        return compile_for_arguments(dispatcher, *arguments)

    next(translator.stream(["他明天将访问北京。"], nbest=2))
    monkeypatch.setattr(Dispatcher, "_compile_for_args", record_request)
    precompilation.compile_search_kernels(translator.model.config)
    # Only training builds the index of a stored rule table.
    assert not [name for name in requested_kernels if name not in vars(rule_index)]
