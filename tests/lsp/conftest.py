"""POLYC is the compiler under test. NVIM_PROGRAM and HELIX_PROGRAM, if set, are editors to try it in."""

import os

import pytest
import pytest_lsp
from editor import Editor, make_client
from lsprotocol import types

SERVER = pytest_lsp.ClientServerConfig(server_command=[os.environ["POLYC"], "lsp"], client_factory=make_client)


@pytest_lsp.fixture(config=SERVER)
async def client(lsp_client: pytest_lsp.LanguageClient):
    capabilities = pytest_lsp.client_capabilities("neovim@v0.11.0")
    lsp_client.server = await lsp_client.initialize_session(types.InitializeParams(capabilities=capabilities))
    yield
    await lsp_client.shutdown_session()


@pytest.fixture
def editor(client, tmp_path):
    # Each of these characters is escaped in a URI.
    folder = tmp_path / "my é%20#project"
    folder.mkdir()
    return Editor(client, folder)
