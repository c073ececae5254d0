import pickle
from dataclasses import asdict, replace

import numpy as np

from namt_core.postprocessing import Link, Translation


def test_translation_with_link_array_behaves_as_with_link_list():
    links = [Link((0, 2), (0, 7)), Link((2, 3), (8, 10))]
    expected, array = Translation("北京是", "Beijing is", links=links), np.reshape(links, (2, 4))
    for copy in (lambda t: t, replace, lambda t: pickle.loads(pickle.dumps(t))):
        translation = copy(Translation("北京是", "Beijing is", links=array))
        assert translation.get_link_array().tolist() == np.array(links).tolist()
        assert asdict(translation) == asdict(expected)
        assert translation.links[1].target == (8, 10)


def test_translation_with_appended_link_updates_only_its_own_array():
    translation = Translation("北京")
    translation.links.append(Link((0, 2), (0, 7)))
    assert translation.get_link_array().tolist() == [[[0, 2], [0, 7]]]
    assert Translation("北京").links == []
