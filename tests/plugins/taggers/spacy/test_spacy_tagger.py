from importlib.util import find_spec

import pytest

from namt_core.errors import NamtError
from support.annotated_text import tag_line, train_tagger

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not find_spec("spacy"), reason="spaCy is not installed"),
]


@pytest.fixture(scope="module")
def pipeline(tmp_path_factory):
    import spacy

    nlp, directory = spacy.blank("en"), tmp_path_factory.mktemp("pipeline")
    patterns = {"Ada Obi": "PERSON", "Togo": "GPE", "Monday": "DATE"}
    ruler = nlp.add_pipe("entity_ruler")
    ruler.add_patterns([{"pattern": text, "label": label} for text, label in patterns.items()])
    nlp.to_disk(directory)
    return directory


def test_tag_with_fallback_tagger_covers_both_languages(tiny_config, pipeline):
    tagger = train_tagger(tiny_config, f"{{use: spacy, target: {pipeline}, otherwise: bilingual}}")
    names = tag_line(tagger, "On Monday Ada Obi left Togo.", "target")
    assert names == [("Ada Obi", "PER"), ("Togo", "LOC")]
    assert [len(names) for names in tagger.tag(["", "Togo", " "], "target")] == [0, 1, 0]
    assert tag_line(tagger, "他明天将访问北京。") == [("北京", "LOC")]


def test_tag_side_without_model_raises(tiny_config, pipeline):
    with pytest.raises(NamtError, match=r"names\.tagger\.source"):
        train_tagger(tiny_config, f"{{use: spacy, target: {pipeline}}}").tag(["北京"], "source")


def test_load_non_pipeline_package_raises(tiny_config):
    with pytest.raises(NamtError, match="Cannot load the spaCy pipeline 'pytest'"):
        train_tagger(tiny_config, "{use: spacy, target: pytest}").tag(["Togo"], "target")
