import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat


@pytest.fixture
def new_key():
    """Makes public keys, the same ones in every run."""
    seeds = iter(range(1, 10_000))

    def make():
        key = Ed25519PrivateKey.from_private_bytes(next(seeds).to_bytes(32)).public_key()
        return key.public_bytes(Encoding.OpenSSH, PublicFormat.OpenSSH).decode()

    return make
