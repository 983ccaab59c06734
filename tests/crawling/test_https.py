import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

import pytest
from crawling.dealer_site import Site
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from vmmr_data.core.errors import VmmrError


@pytest.fixture
def certificate(tmp_path):
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name.from_rfc4514_string("CN=dealer")
    now, day = datetime.now(UTC), timedelta(days=1)
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
        .add_extension(
            x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))]), False
        )
        .sign(key, hashes.SHA256())
    )
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain)
    (file := tmp_path / "dealer.pem").write_bytes(signed.public_bytes(pem) + secret)
    return file


def test_https_needs_a_trusted_certificate(certificate, crawl, cli):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    site = Site(tls).fill()
    try:
        with pytest.raises(VmmrError, match=r"certificate is not valid \(self.signed"):
            crawl(site.stock)
        assert "12 photos" in cli("crawl", site.stock, SSL_CERT_FILE=str(certificate)).stdout
    finally:
        site.stop()
