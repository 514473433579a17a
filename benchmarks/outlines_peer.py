"""SAM 2.1's encoder in `transformers`, for `benchmarks.outlines`. It runs in an environment that has PyTorch.

Each line of input, "PHOTO<tab>SIDE<tab>THREADS<tab>DTYPE", is answered with the seconds from pixels to features.
"""

import sys
import time
from functools import cache

import numpy as np
import torch
from PIL import Image
from transformers import Sam2Model

MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


@cache
def model(dtype):
    return Sam2Model.from_pretrained("facebook/sam2.1-hiera-tiny", dtype=dtype).eval()


for line in sys.stdin:
    path, side, threads, name = line.rstrip("\n").split("\t")
    torch.set_num_threads(int(threads))
    dtype, image = getattr(torch, name), Image.open(path).convert("RGB")
    network, start = model(dtype), time.perf_counter()
    pixels = torch.from_numpy(np.array(image.resize((int(side),) * 2, Image.Resampling.BILINEAR)))
    with torch.inference_mode():
        network.get_image_features(((pixels / 255 - MEAN) / DEVIATION).permute(2, 0, 1)[None].to(dtype))
    print(time.perf_counter() - start, flush=True)
