"""Calling a user's model so that its derivatives in the input mean what the regularizers take them to."""

import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import torch
from torch import nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.modules.batchnorm import _BatchNorm
from torch.nn.modules.module import register_module_forward_pre_hook


@contextmanager
def probing(model: object = None) -> Iterator[None]:
    """Put modules in evaluation mode inside this block, and have them use kernels with a second derivative.

    So an example's output depends on that example alone, and running statistics stay as they are. It holds for `model`
    and for every module that this thread calls, so `model` may be a function that hides its modules.
    """
    thread, seen = threading.get_ident(), set()
    with ExitStack() as restore:

        def replace(holder: Any, name: str, value: Any) -> None:
            restore.callback(setattr, holder, name, getattr(holder, name))
            setattr(holder, name, value)

        def prepare(module: nn.Module, _: Any = None) -> None:
            if id(module) in seen or threading.get_ident() != thread:
                return
            seen.add(id(module))
            replace(module, "training", False)
            if isinstance(module, nn.RNNBase):
                replace(torch.backends.cudnn, "enabled", False)
                replace(torch.backends.mkldnn, "enabled", False)
            elif isinstance(module, _BatchNorm):
                if module.running_mean is None or module.running_var is None:
                    warnings.warn(_NO_RUNNING_STATISTICS, stacklevel=2)
                else:
                    # The backward pass reads these, perhaps after the caller's own forward pass has moved them.
                    replace(module, "running_mean", module.running_mean.clone())
                    replace(module, "running_var", module.running_var.clone())

        restore.enter_context(sdpa_kernel(SDPBackend.MATH))
        restore.callback(register_module_forward_pre_hook(prepare).remove)
        for module in model.modules() if isinstance(model, nn.Module) else ():
            prepare(module)
        yield


_NO_RUNNING_STATISTICS = (
    "Batch normalization with track_running_stats=False makes each output depend on the whole batch, so this "
    "regularizer's value is wrong. Track running statistics, or use LayerNorm or GroupNorm."
)
