"""Drives splats from an ONNX model, and writes a turn around them as PNG files.

    pip install onnx onnxruntime pillow
    python apps/examples/onnx_splats.py assets/splats/bonsai.spz frames [--model MODEL.onnx]

A model may take `time`, a scalar, and `rest_means`, `rest_scales`, `rest_rotations`, `rest_opacities` and
`rest_harmonics`. It gives any of the five without their prefix. Without a model, this makes one that bends a tree.
"""

import argparse
from pathlib import Path

import numpy as np
import onnx.parser
import onnxruntime
from PIL import Image

import trine

# A wave runs up the tree, whose up is -y. It moves each splat along x, by the square of its height.
BREEZE = """
<ir_version: 8, opset_import: ["": 18]>
breeze (float[n, 3] rest_means, float time) => (float[n, 3] means)
<float[3, 1] up = {0, -1, 0}, float[3] along = {0.12, 0, 0}, float turn = {6.2831853}>
{
    raised = MatMul(rest_means, up)
    ground = ReduceMin(raised)
    height = Sub(raised, ground)
    angle = Mul(time, turn)
    phase = Sub(angle, height)
    wave = Sin(phase)
    square = Mul(height, height)
    bend = Mul(wave, square)
    shift = Mul(bend, along)
    means = Add(rest_means, shift)
}
"""


class OnnxGenerator:
    def __init__(self, model: Path | bytes, rest: trine.Splats) -> None:
        self.session = onnxruntime.InferenceSession(model)
        self.rest = rest

    def __call__(self, time: float, camera: trine.Camera, splats: trine.SplatTarget) -> None:
        if len(splats) == 0:
            splats.fill(self.rest)
        names = [output.name for output in self.session.get_outputs()]
        inputs = {
            each.name: np.array(time, np.float32)
            if each.name == "time"
            else getattr(self.rest, each.name.removeprefix("rest_"))
            for each in self.session.get_inputs()
        }
        splats.update(**dict(zip(names, self.session.run(names, inputs), strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("splats", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--model", type=Path)
    parser.add_argument("--frames", type=int, default=24)
    arguments = parser.parse_args()

    rest = trine.load_splats(arguments.splats)
    renderer = trine.Renderer()
    renderer.add(OnnxGenerator(arguments.model or onnx.parser.parse_model(BREEZE).SerializeToString(), rest))
    arguments.out.mkdir(parents=True, exist_ok=True)
    for index, camera in enumerate(trine.orbit(rest, frames=arguments.frames)):
        rgb = renderer.render(camera, time=index / arguments.frames).rgba.numpy()[..., :3]
        Image.fromarray(np.rint(255 * rgb.clip(0, 1)).astype(np.uint8)).save(arguments.out / f"{camera.name}.png")


if __name__ == "__main__":
    main()
