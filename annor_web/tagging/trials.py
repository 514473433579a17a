"""Trying each network on samples. A trial returns what it found, or raises an error that says what to do."""

from PIL import ImageOps

from annor_web.tagging.model import model_state
from annor_web.tagging.taggers import tagger
from indexing.errors import AnnorError
from indexing.networks.dino import COARSE, shared_dino
from indexing.networks.pretrained import Shared
from indexing.networks.sam import INSIDE, shared_sam
from indexing.networks.sessions import Network, gpu_providers
from indexing.networks.siglip import shared_siglip
from indexing.patch_index import cut, mean_of
from indexing.photos.decode import decode
from indexing.photos.samples import sample_path

NETWORKS: tuple[Shared, ...] = (shared_siglip, shared_sam, shared_dino)


def model() -> str:
    network = shared_siglip()
    if not network.is_compiled():
        if (state := model_state()).error:
            raise AnnorError(state.error)
        return "not set up yet; the first use downloads 1.5 GB"
    sample = decode(sample_path("chelsea.png")).image
    best = tagger().suggest(sample, [], top=1, vocabulary=["cat", "dog", "car"])[0]
    if best.tag != "cat":
        raise AnnorError(f"It took a cat for a {best.tag}. Delete {network.image_tower.path} to rebuild it.")
    return f"SigLIP 2 {_runs(network.image_tower)}; it tags a sample correctly"


def outlines() -> str:
    network = shared_sam()
    if not network.is_compiled():
        return "not set up yet; the first use downloads 156 MB"
    masks, _ = network.masks(network.encode(decode(sample_path("horse.png")).image), [(0.5, 0.4)], [INSIDE])
    if not 0.3 < (masks[0] > 0).mean() < 0.4:  # The horse's share of its picture.
        raise AnnorError(f"It outlined a sample wrongly. Delete {network.encoder.path} to rebuild it.")
    return f"SAM 2.1 {_runs(network.encoder)}; it outlines a sample correctly"


def places() -> str:
    network = shared_dino()
    if not network.is_compiled():
        return "not set up yet; the first use downloads 88 MB"
    cat, rocket = (decode(sample_path(name)).image for name in ("chelsea.png", "rocket.jpg"))
    first, mirrored, other = (mean_of(cut(image)) for image in (cat, ImageOps.mirror(cat), rocket))
    if not first @ mirrored > 0.8 > first @ other:
        raise AnnorError(f"It cannot tell samples apart. Delete {network.towers[COARSE].path} to rebuild it.")
    return f"DINOv2 {_runs(network.towers[COARSE])}; it tells samples apart"


TRIALS = (model, outlines, places)


def _runs(graph: Network) -> str:
    return f"with {graph.bits}-bit weights on {gpu_providers()[0] if graph.on_gpu else 'the processor'}"
