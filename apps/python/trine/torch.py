"""The splat renderer as a PyTorch autograd function. Tensors cross by DLPack, on the CPU or under CUDA."""

import functools
import math
from typing import Any, NamedTuple

import torch

from trine._camera import Camera, camera_to_core
from trine._errors import InputError
from trine._splats import COEFFICIENTS
from trine.lib import _core

_CHUNK, _BLOCK, _QUADS = _core.splat_layout


class _View(NamedTuple):
    splats: int
    degree: int
    antialiased: bool
    camera: dict[str, Any]


@functools.lru_cache(maxsize=4)
def _renderer(backend: str, index: int | None, stream: int) -> _core.TensorRenderer:
    return _core.TensorRenderer(stream, {"backend": backend, "device": index})


def _run(quads: torch.Tensor, view: _View, image: torch.Tensor, gradients: torch.Tensor | None) -> None:
    device = quads.device
    stream = torch.cuda.current_stream(device).cuda_stream if device.type == "cuda" else 0
    _renderer(device.type, device.index, stream).run(quads.detach(), *view, image, gradients)


class _Render(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, quads: torch.Tensor, view: _View) -> torch.Tensor:
        context.save_for_backward(quads)
        context.view = view
        image = quads.new_empty((view.camera["height"], view.camera["width"], 4))
        _run(quads, view, image, None)
        return image

    @staticmethod
    def backward(context: Any, of_image: torch.Tensor) -> tuple[torch.Tensor, None]:
        if torch.is_grad_enabled():
            raise InputError("the renderer has no second derivatives, so create_graph must be False")
        (quads,) = context.saved_tensors
        size = of_image.abs().max().clamp(min=torch.finfo(torch.float32).tiny)  # the kernels sum in fixed point
        gradients = torch.zeros_like(quads)
        _run(quads, context.view, (of_image / size).contiguous(), gradients)
        return gradients * size, None


def _check_tensors(tensors: dict[str, torch.Tensor]) -> None:
    for name, tensor in tensors.items():
        if not isinstance(tensor, torch.Tensor):
            raise TypeError(f"{name} must be a torch.Tensor, and is a {type(tensor).__name__}")
    means = tensors["means"]
    rows: dict[str, list[tuple[int, ...]]] = {"means": [(3,)], "scales": [(3,)], "rotations": [(4,)], "opacities": [()]}
    for name, tensor in tensors.items():
        shapes = [(*means.shape[:1], *row) for row in rows.get(name, [(each, 3) for each in COEFFICIENTS])]
        if tuple(tensor.shape) not in shapes:
            raise InputError(f"{name} must have shape {' or '.join(map(str, shapes))}, and has {tuple(tensor.shape)}")
        if tensor.device != means.device or tensor.device.type not in ("cpu", "cuda"):
            raise InputError(f"all tensors must be on the CPU or on one CUDA device, and {name} is on {tensor.device}")
    if (tensors["scales"] < 0).any():
        raise InputError("scales must not be negative; if they are logarithms, take their exp")
    if ((tensors["opacities"] < 0) | (tensors["opacities"] > 1)).any():
        raise InputError("opacities must be from 0 to 1; if they are logits, take their sigmoid")


def render(
    means: torch.Tensor,
    scales: torch.Tensor,
    rotations: torch.Tensor,
    opacities: torch.Tensor,
    harmonics: torch.Tensor,
    camera: Camera,
    *,
    antialiased: bool = False,
) -> torch.Tensor:
    """Float32 (height, width, 4): the colour over black, and the alpha. The tensors are as in trine.Splats.

    It has gradients with respect to all five, which repeat to the bit.
    """
    _check_tensors(
        {"means": means, "scales": scales, "rotations": rotations, "opacities": opacities, "harmonics": harmonics}
    )
    count, coefficients = harmonics.shape[:2]
    pad = torch.nn.functional.pad
    channels = pad(harmonics.transpose(1, 2), (0, COEFFICIENTS[-1] - coefficients)).flatten(1)
    rows = torch.cat([means, opacities[:, None], rotations.roll(-1, 1), pad(scales, (0, 1)), channels], dim=1).float()
    slots = max(math.ceil(count / _CHUNK), 1) * _CHUNK
    quads = pad(rows, (0, 0, 0, slots - count)).view(-1, _BLOCK, _QUADS, 4).transpose(1, 2).contiguous()
    return _Render.apply(quads, _View(count, math.isqrt(coefficients) - 1, bool(antialiased), camera_to_core(camera)))
