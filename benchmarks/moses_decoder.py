"""Prepares and times Moses2, for search.py."""

import re
import resource
import shlex
import subprocess
from hashlib import blake2b
from itertools import groupby
from operator import itemgetter

from namt_core.lines import iter_lines
from namt_plugins.grammars.moses.export import BINARY_INI, INPUT, export_model


def time_command(command, stdin=b""):
    """Return the CPU seconds and the standard output of `command`."""

    def measure_child_seconds():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = measure_child_seconds()
    output = subprocess.run(command, input=stdin, capture_output=True, check=True).stdout
    return measure_child_seconds() - before, output.decode()


def compute_digest(data):
    return blake2b(data, digest_size=6).hexdigest()


def binarize_language_model(arguments, lm):
    """Return the path of `lm` in KenLM's format. Models with equal tables share the file."""
    [(table, _)] = lm.mixture(None)
    path = arguments.work / f"lm.{compute_digest(table.entries.view('uint8'))}.binary"
    if not path.exists():
        arpa, partial_path = path.with_suffix(".arpa"), path.with_suffix(".partial")
        lm.write_arpa(arpa)
        time_command([arguments.build_binary, arpa, partial_path])
        arpa.unlink()
        partial_path.rename(path)
    return path.resolve()


def prepare_moses(arguments, model, lines):
    """Export the rules that match `lines`, binarize, and return the path of moses.ini."""
    identity = arguments.model.resolve(), model.weights.dense, arguments.set, lines
    directory = arguments.work / compute_digest(repr(identity).encode())
    ini_path = directory / "moses.binary.ini"
    if not ini_path.exists():
        export_model(model, directory, lines, write_language_models=False)
        ini = (directory / BINARY_INI).read_text("utf-8")
        _, *options = shlex.split(re.search(r"# First run: (.*)", ini)[1])
        time_command([arguments.create_probing_pt, *options])
        for name, lm in model.get_components("language_model").items():
            if (arpa := str(directory.resolve() / f"lm.{name}.arpa")) in ini:
                ini = ini.replace(arpa, str(binarize_language_model(arguments, lm)))
        ini_path.write_text(ini, "utf-8")
    return ini_path


def time_moses(arguments, ini_path, pop_limit):
    """Return the CPU seconds without loading, and the scores of each line's translations."""
    command = [arguments.moses2, "-f", ini_path, "-threads", "1", "-output-hypo-score"]
    command += ["-cube-pruning-pop-limit", str(pop_limit)]
    nbest_path = ini_path.with_name("nbest")
    if arguments.nbest > 1:
        command += ["-n-best-list", nbest_path, str(arguments.nbest), "distinct"]
    loading = min(time_command(command)[0] for _ in range(2))
    seconds, output = time_command(command, ini_path.with_name(INPUT).read_bytes())
    if arguments.nbest == 1:
        return seconds - loading, [[float(line.split()[0])] for line in output.splitlines()]
    lists = groupby((line.split(" ||| ") for line in iter_lines(nbest_path)), itemgetter(0))
    return seconds - loading, [[float(row[-1]) for row in group] for _, group in lists]
