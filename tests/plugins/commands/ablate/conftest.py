import pytest
import yaml

from namt_core.config.loading import load_config


@pytest.fixture(scope="session")
def write_experiment(tiny_config, tmp_path_factory):
    """Return a function that writes an experiment on the toy system and returns its path."""
    tune = load_config(tiny_config).data.tune
    test = {"source": str(tune.source), "references": list(map(str, tune.references))}

    def write_file(rows, **keys):
        path = tmp_path_factory.mktemp("experiment") / "trial.yaml"
        tree = {"base": str(tiny_config), "test": {"toy": test}, **keys, "rows": rows}
        path.write_text(yaml.safe_dump(tree, sort_keys=False, allow_unicode=True), "utf-8")
        return path

    write_file.test = test
    return write_file
