import os
from pathlib import Path

import numpy as np
import pytest
from frameworks import FRAMEWORKS, need

import polyc


@pytest.fixture(scope="session", autouse=True)
def shared_cache(tmp_path_factory):
    """The tests share a cache, and leave the user's alone."""
    os.environ["POLY_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def kernels(shared_cache):
    return polyc.load(Path(__file__).with_name("kernels.poly"))


@pytest.fixture(params=FRAMEWORKS)
def xp(request):
    """Each framework whose arrays can be written, on each device."""
    return FRAMEWORKS[request.param]()


@pytest.fixture
def torch():
    return need("torch")


@pytest.fixture
def ramp():
    return np.arange(24, dtype=np.float32)
