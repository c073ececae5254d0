"""A Numba pipeline that optimizes a kernel once, together with all the functions that it calls.

Numba's own pipeline optimizes every callee and generates its machine code, and then repeats both in
each caller.
"""

from typing import Any

from llvmlite.binding import create_new_module_pass_manager
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler


class _KernelLibrary(JITCodeLibrary):
    is_callee_only = False
    """Whether Python cannot call the function, so that only its LLVM IR is needed, for linking."""

    def _optimize_final_module(self) -> None:
        if self.is_callee_only:
            self._finalized = True
            self._shared_module = self._get_module_for_linking()
        # With internal linkage, LLVM deletes unused functions and unused arguments. Numba passes
        # seven machine words for every array of a named tuple.
        for function in self.get_defined_functions():
            if self.is_callee_only or function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        if self.is_callee_only:
            manager = create_new_module_pass_manager()
            manager.add_global_dead_code_eliminate_pass()
            manager.run(self._final_module, self._codegen._pass_builder())
        else:
            # Loading a kernel imports the module of each environment that it retains, even SciPy.
            for variable in self._final_module.global_variables:
                if variable.name.startswith("_ZN08NumbaEnv5numba"):
                    variable.linkage = "linkonce_odr"  # LLVM deletes it unless it is used.
            super()._optimize_final_module()


class KernelCompiler(Compiler):
    """The `pipeline_class` of all kernels."""

    def compile_extra(self, function: Any) -> Any:
        self.state.library = _KernelLibrary(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.is_callee_only = self.state.flags.no_cpython_wrapper
        self.state.library.enable_object_caching()
        return super().compile_extra(function)
