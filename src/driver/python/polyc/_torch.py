"""What the native module asks about PyTorch, once the user has imported it."""

import sys
from collections.abc import Callable
from typing import Any, NamedTuple


class Hooks(NamedTuple):
    """What a launch calls. The private functions run no Python code, and cost a fraction of the public ones."""

    export: Callable[[Any], object]
    is_grad_enabled: Callable[[], bool]
    note_write: Callable[[Any], None]
    forward_ad: object
    is_jit_tracing: Callable[[], bool]
    count_dispatch_modes: Callable[[], int]
    count_function_modes: Callable[[], int]
    is_cuda_initialized: Callable[[], bool]
    stream: Callable[[int], object]


def hooks() -> Hooks:
    torch = sys.modules["torch"]
    return Hooks(
        torch.utils.dlpack.to_dlpack,
        torch.is_grad_enabled,
        torch.autograd.graph.increment_version,
        torch.autograd.forward_ad,
        torch._C._is_tracing,
        torch._C._len_torch_dispatch_stack,
        torch._C._len_torch_function_stack,
        torch.cuda.is_initialized,
        getattr(torch._C, "_cuda_getCurrentRawStream", torch.cuda.current_stream),
    )


def is_making_graph() -> bool:
    """Under `make_fx`, on which `torch.export` and AOTAutograd are built. A custom operator's body is outside it."""
    torch = sys.modules["torch"]
    proxy = torch._C._TorchDispatchModeKey.PROXY
    return (torch._C._get_dispatch_mode(proxy) or torch._ops._get_dispatch_mode_pre_dispatch(proxy)) is not None


def has_own_operators(tensor: Any) -> bool:
    """Such a subclass gives its memory, if it has any, whatever meaning it likes."""
    return type(tensor).__torch_dispatch__ is not sys.modules["torch"].Tensor.__torch_dispatch__


def why_not_plain(tensor: Any) -> str | None:
    """For a tensor whose memory could not be had, in words that follow its parameter's name."""
    torch = sys.modules["torch"]
    if torch._C._functorch.is_functorch_wrapped_tensor(tensor) or torch._is_functional_tensor(tensor):
        return "belongs to a transform of `torch.func`, which can't see into a kernel: launch in a custom operator"
    if tensor.is_meta:
        return "is a meta tensor, which has no memory"
    if tensor.is_nested:
        return "is a nested tensor: pass its parts"
    if tensor.layout != torch.strided:
        return f"has the layout `{tensor.layout}`: pass `.to_dense()`"
    if tensor._is_zerotensor():
        return "is a tensor of zeros that has no memory: pass `.clone()`"
    return None
