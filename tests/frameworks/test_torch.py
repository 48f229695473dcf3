"""trine.torch, against a renderer that is written in PyTorch in float64."""

import re
from pathlib import Path

import numpy as np
import pytest
import torch

import trine
import trine.torch

DEVICES = ["cpu", *["cuda"] * torch.cuda.is_available()]
CAMERA = trine.Camera(width=40, height=30, fx=30, position=(0, 0, -3))


def random_splats(count, device="cpu"):
    torch.manual_seed(0)
    tensors = torch.rand(count, 3) - 0.5, 0.05 + 0.2 * torch.rand(count, 3), torch.randn(count, 4)
    return [x.to(device).requires_grad_() for x in (*tensors, 0.3 * torch.rand(count), torch.randn(count, 4, 3))]


def by_definition(means, scales, rotations, opacities, harmonics):
    points = means - torch.tensor(CAMERA.position)
    x, y, z = points.T
    w, v = torch.nn.functional.normalize(rotations).split([1, 3], dim=1)
    axes = torch.stack([e + 2 * v.cross(v.cross(e, 1) + w * e, 1) for e in torch.eye(3).double()[:, None]], dim=2)
    jacobian = CAMERA.fx * torch.stack([1 / z, 0 * z, -x / z**2, 0 * z, 1 / z, -y / z**2], dim=1).view(-1, 2, 3)
    spread = jacobian @ (axes * scales[:, None])
    conic = (spread @ spread.mT + 0.3 * torch.eye(2)).inverse()
    pixels = torch.stack(torch.meshgrid(torch.arange(40) - 19.5, torch.arange(30) - 14.5, indexing="xy"), dim=2)
    offsets = pixels[:, :, None] - CAMERA.fx * points[:, :2] / z[:, None]
    alpha = opacities * torch.exp(-0.5 * torch.einsum("yxni,nij,yxnj->yxn", offsets, conic, offsets))
    alpha = (alpha * (alpha >= 1 / 255))[..., z.argsort()]
    dx, dy, dz = (torch.nn.functional.normalize(points) * 3**0.5).T
    colours = 0.5 + (torch.stack([z**0, -dy, dz, -dx], dim=1)[..., None] * harmonics).sum(1) / (4 * np.pi) ** 0.5
    weights = alpha * (1 - alpha).cumprod(-1) / (1 - alpha)
    return weights @ torch.cat([colours.clamp(min=0), z[:, None] ** 0], dim=1)[z.argsort()]


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("size", [1e-12, 1e9])
def test_the_picture_and_its_gradients_are_the_definitions(device, size):
    splats = random_splats(40, device)
    exact = [x.detach().cpu().double().requires_grad_() for x in splats]
    weights = size * torch.randn(30, 40, 4)
    picture, wanted = trine.torch.render(*splats, CAMERA), by_definition(*exact)
    trine.torch.render(*random_splats(300, device), CAMERA)  # a later picture does not disturb the backward pass
    (picture.cpu() * weights).sum().backward()
    (wanted * weights).sum().backward()
    assert (picture.cpu() - wanted).abs().max() < 1e-5
    for found, defined in zip(splats, exact, strict=True):
        assert (found.grad.cpu() - defined.grad).abs().max() < 1e-4 * defined.grad.abs().max()


def test_no_splats_give_an_empty_picture():
    assert not trine.torch.render(*random_splats(0), CAMERA).any()


def test_raw_parameters_and_wrong_shapes_are_refused():
    means, scales, *rest = random_splats(5)
    with pytest.raises(trine.InputError, match="take their exp"):
        trine.torch.render(means, scales.log(), *rest, CAMERA)
    with pytest.raises(trine.InputError, match=re.escape("scales must have shape (5, 3)")):
        trine.torch.render(means, scales[1:], *rest, CAMERA)


def test_the_manuals_example_fits_its_picture(monkeypatch):
    monkeypatch.chdir(Path(__file__).parents[2])
    names = {}
    exec(
        re.findall(r"```python\n(import torch.*?)```", Path("docs/training-splats.md").read_text(), re.DOTALL)[0], names
    )
    assert names["loss"] < 0.01
