"""A PyTorch operator made of two Poly kernels, checked in eager mode, under torch.compile and in a CUDA graph.

pip install . torch && python examples/python_torch/mixed_activation.py
"""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

import polyc

kernels = polyc.load(Path(__file__).with_name("activation.poly"))


@torch.library.custom_op("poly_example::activate", mutates_args=())
def activate(x: Tensor, kinds: Tensor) -> Tensor:
    """Applies ReLU, SiLU or GELU to each token of `x`, as its kind is 0, 1 or 2."""
    y = torch.empty_like(x)
    kernels.forward.run(kinds[..., None].expand_as(x), x, y)  # The broadcast is a stride of 0, and no copy.
    return y


@torch.library.custom_op("poly_example::activate_backward", mutates_args=())
def activate_backward(x: Tensor, kinds: Tensor, dy: Tensor) -> Tensor:
    dx = torch.empty_like(x)
    kernels.backward.run(kinds[..., None].expand_as(x), x, dy, dx)
    return dx


def save_inputs(ctx: Any, inputs: tuple[Tensor, Tensor], output: Tensor) -> None:
    ctx.save_for_backward(*inputs)


def backward(ctx: Any, dy: Tensor) -> tuple[Tensor, None]:
    return activate_backward(*ctx.saved_tensors, dy), None


# torch.compile traces with tensors that have no memory, and needs only the outputs' shapes.
activate.register_fake(lambda x, kinds: torch.empty_like(x))
activate_backward.register_fake(lambda x, kinds, dy: torch.empty_like(x))
activate.register_autograd(backward, setup_context=save_inputs)


def reference(x: Tensor, kinds: Tensor) -> Tensor:
    kinds = kinds[..., None]
    return torch.where(kinds == 0, x.relu(), torch.where(kinds == 1, functional.silu(x), functional.gelu(x)))


def make_inputs(device: str, dtype: torch.dtype = torch.float32) -> tuple[Tensor, Tensor]:
    x = torch.randn(512, 256, device=device, dtype=dtype, requires_grad=True)
    return x, torch.randint(3, [512], device=device, dtype=torch.uint8)


def layer(x: Tensor, kinds: Tensor) -> Tensor:
    return activate(2 * x, kinds) + 1


def check(name: str, function: Any, x: Tensor, kinds: Tensor) -> None:
    got, wanted = function(x, kinds), reference(2 * x, kinds) + 1
    tolerance = max(1e-5, 2 * torch.finfo(x.dtype).eps)
    gradients = [torch.autograd.grad(y.sum(), x) for y in (got, wanted)]
    torch.testing.assert_close(got, wanted, atol=tolerance, rtol=tolerance)
    torch.testing.assert_close(*gradients, atol=tolerance, rtol=tolerance)
    print(f"{name}: values and gradients agree with PyTorch's")


def check_graph() -> None:
    x, kinds = make_inputs("cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.no_grad():
        with torch.cuda.graph(graph):
            y = activate(x, kinds)
        x.normal_()
        kinds.random_(3)
        graph.replay()
        torch.testing.assert_close(y, reference(x, kinds))
    print("CUDA graph: a replay on new data agrees")


def main() -> None:
    torch.manual_seed(0)
    device = "cuda" if torch.cuda.is_available() else "cpu"
    check(f"eager on {device}", layer, *make_inputs(device))
    check("eager in bfloat16", layer, *make_inputs(device, torch.bfloat16))
    # On a GPU, this mode warms up, then records a CUDA graph, then replays it.
    compiled = torch.compile(layer, fullgraph=True, mode="reduce-overhead")
    for step in range(3):
        torch.compiler.cudagraph_mark_step_begin()
        check(f"torch.compile, step {step}", compiled, *make_inputs(device))
    if device == "cuda":
        check_graph()
    polyc.synchronize()  # Raises if a kind was invalid.


if __name__ == "__main__":
    main()
