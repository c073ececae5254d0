"""An import-linter contract that forbids cycles between modules.

The built-in `acyclic_siblings` contract merges each package's modules into one node, so it would
reject `contracts.aligner -> training_data -> contracts.tagger`, which is not a cycle.
"""

from graphlib import CycleError, TopologicalSorter

from importlinter import Contract, ContractCheck, output


class AcyclicModules(Contract):
    def check(self, graph, verbose):
        imports = {n: graph.find_modules_directly_imported_by(n) - {n} for n in graph.modules}
        try:
            TopologicalSorter(imports).prepare()
        except CycleError as error:
            return ContractCheck(kept=False, metadata={"cycle": error.args[1]})
        return ContractCheck(kept=True)

    def render_broken_contract(self, check):
        output.print_error(" -> ".join(reversed(check.metadata["cycle"])))
