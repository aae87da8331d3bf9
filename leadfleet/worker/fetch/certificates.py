"""Downloads the intermediate certificates that a site fails to send, as browsers do."""

import ssl
from collections.abc import Callable
from contextlib import suppress

from cryptography import x509
from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from cryptography.x509.oid import AuthorityInformationAccessOID
from cryptography.x509.verification import PolicyBuilder, Store, VerificationError

_MAX_DOWNLOADS = 3
_CERTIFICATE_ERRORS = (
    ValueError,
    UnsupportedAlgorithm,
    x509.DuplicateExtension,
    x509.ExtensionNotFound,
    x509.InvalidVersion,
    x509.UnsupportedGeneralNameType,
)


def with_issuers(
    tls: ssl.SSLContext, host: str, leaf: bytes, download: Callable[[str], bytes]
) -> ssl.SSLContext | None:
    """Return a context like `tls` that also has the certificates between `leaf` and a root.

    Return None if no chain leads to a root that `tls` trusts. Anyone can serve a certificate, so
    only those of a verified chain are added.
    """
    roots = tls.get_ca_certs(binary_form=True)
    with suppress(*_CERTIFICATE_ERRORS):
        chain = [x509.load_der_x509_certificate(leaf)]
        for _ in range(_MAX_DOWNLOADS):
            downloaded = download(_issuer_url(chain[-1]))
            chain += _parse_certificates(downloaded)
            if issuers := _verified_issuers(host, chain, roots):
                return ssl.create_default_context(cadata=b"".join(roots + issuers))
    return None


def _verified_issuers(host: str, chain: list[x509.Certificate], roots: list[bytes]) -> list[bytes]:
    # Only the roots that are named are loaded, since some old ones break today's rules.
    names = [certificate.issuer.public_bytes() for certificate in chain]
    named = [x509.load_der_x509_certificate(r) for r in roots if any(name in r for name in names)]
    if not named:
        return []
    verifier = PolicyBuilder().store(Store(named)).build_server_verifier(x509.DNSName(host))
    try:
        _leaf, *issuers = verifier.verify(chain[0], chain[1:])
    except VerificationError:
        return []
    return [issuer.public_bytes(Encoding.DER) for issuer in issuers]


def _issuer_url(certificate: x509.Certificate) -> str:
    access = certificate.extensions.get_extension_for_class(x509.AuthorityInformationAccess).value
    issuers = (a for a in access if a.access_method == AuthorityInformationAccessOID.CA_ISSUERS)
    addresses = (str(issuer.access_location.value) for issuer in issuers)
    return next((address for address in addresses if address.startswith("http")), "")


def _parse_certificates(data: bytes) -> list[x509.Certificate]:
    if data.lstrip().startswith(b"-----"):
        return x509.load_pem_x509_certificates(data)
    try:
        return [x509.load_der_x509_certificate(data)]
    except ValueError:
        return pkcs7.load_der_pkcs7_certificates(data)
