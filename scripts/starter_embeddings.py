"""Embed the starter vocabulary with the float32 network. Run it after a change to `starter.txt`.

python scripts/starter_embeddings.py
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from tqdm import tqdm

from annotation.lexicon.starter import starter_phrases
from annotation.methods.auto.embeddings import embed_word
from annotation.methods.auto.fitted import FOLDER
from indexing.networks.sessions import cores
from indexing.networks.siglip import Siglip

if __name__ == "__main__":
    texts = [phrase.text for phrase in starter_phrases()]
    with ThreadPoolExecutor(cores()) as pool:
        vectors = list(tqdm(pool.map(partial(embed_word, Siglip(bits=32)), texts), total=len(texts)))
    np.savez_compressed(FOLDER / "starter.npz", phrases=np.array(vectors, np.float16))
