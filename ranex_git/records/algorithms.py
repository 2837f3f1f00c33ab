"""ECDSA and RSA signatures, as SSH encodes them."""

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec, padding, rsa, utils

from ranex_git.records.sshsig import pack, unpack

_CURVES: dict[bytes, tuple[ec.EllipticCurve, hashes.HashAlgorithm]] = {
    b"ecdsa-sha2-nistp256": (ec.SECP256R1(), hashes.SHA256()),
    b"ecdsa-sha2-nistp384": (ec.SECP384R1(), hashes.SHA384()),
    b"ecdsa-sha2-nistp521": (ec.SECP521R1(), hashes.SHA512()),
    b"sk-ecdsa-sha2-nistp256@openssh.com": (ec.SECP256R1(), hashes.SHA256()),
}
# Plain `ssh-rsa` signatures use SHA-1, which SSHSIG forbids.
_RSA = {b"rsa-sha2-256": hashes.SHA256(), b"rsa-sha2-512": hashes.SHA512()}


def _der(raw: bytes) -> bytes:
    *numbers, rest = unpack(raw, 2)
    if rest:
        raise InvalidSignature
    return utils.encode_dss_signature(*(int.from_bytes(n, signed=True) for n in numbers))


def check(kind: bytes, material: bytes, algorithm: bytes, raw: bytes, signed: bytes) -> None:
    first, second, _ = unpack(material, 2)
    if kind == b"ssh-rsa" and algorithm in _RSA:
        key = rsa.RSAPublicNumbers(int.from_bytes(first), int.from_bytes(second)).public_key()
        # Some agents drop leading zeros, and OpenSSH puts them back.
        whole = raw.rjust((key.key_size + 7) // 8, b"\0")
        key.verify(whole, signed, padding.PKCS1v15(), _RSA[algorithm])
    elif kind in _CURVES and algorithm == kind:
        curve, hash = _CURVES[kind]
        point = ec.EllipticCurvePublicKey.from_encoded_point(curve, second)
        point.verify(_der(raw), signed, ec.ECDSA(hash))
    else:
        raise InvalidSignature


def sign(key: rsa.RSAPrivateKey | ec.EllipticCurvePrivateKey, kind: bytes, data: bytes) -> bytes:
    if isinstance(key, rsa.RSAPrivateKey):
        return pack(b"rsa-sha2-512", key.sign(data, padding.PKCS1v15(), hashes.SHA512()))
    numbers = utils.decode_dss_signature(key.sign(data, ec.ECDSA(_CURVES[kind][1])))
    return pack(kind, pack(*(n.to_bytes(n.bit_length() // 8 + 1) for n in numbers)))
