package io.weft.core.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.Signature;
import java.security.SignatureException;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
import java.security.interfaces.RSAKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads a PEM file of certificates, which may also hold the private key of the first. */
final class Pem {
  private static final Pattern BLOCK =
      Pattern.compile("-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END ", Pattern.DOTALL);

  private static final Pattern BEGIN = Pattern.compile("-----BEGIN [A-Z0-9 ]*(-|\\z)");

  private Pem() {}

  static boolean matches(byte[] file) {
    return BEGIN.matcher(new String(file, StandardCharsets.ISO_8859_1)).find();
  }

  /** The password guards the key only in the store that is returned. */
  static KeyStore read(byte[] file, char[] password) throws GeneralSecurityException, IOException {
    List<Certificate> chain = new ArrayList<>();
    byte[] key = null;
    String text = new String(file, StandardCharsets.ISO_8859_1);
    if (BEGIN.matcher(text).results().count() != BLOCK.matcher(text).results().count()) {
      throw new IOException("it breaks off between a BEGIN line and its END line");
    }
    Matcher block = BLOCK.matcher(text);
    while (block.find()) {
      if (block.group(1).equals("CERTIFICATE")) {
        InputStream bytes = new ByteArrayInputStream(contentOf(block));
        chain.add(CertificateFactory.getInstance("X.509").generateCertificate(bytes));
      } else if (block.group(1).equals("PRIVATE KEY")) {
        key = contentOf(block);
      } else if (block.group(1).endsWith("PRIVATE KEY")) {
        throw new IOException(
            "its key is encrypted or in an old form; convert it with openssl pkcs8 -topk8 -nocrypt");
      }
    }
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    for (Certificate each : chain) {
      store.setCertificateEntry("certificate " + store.size(), each);
    }
    if (key != null && !chain.isEmpty()) {
      store.setKeyEntry(
          "key",
          privateKeyOf(chain.get(0).getPublicKey(), key),
          password,
          chain.toArray(Certificate[]::new));
    }
    return store;
  }

  /** The JDK takes a key with another's certificate, and then fails every handshake. */
  private static PrivateKey privateKeyOf(PublicKey certified, byte[] encoded)
      throws GeneralSecurityException, IOException {
    String mismatch = "the key does not belong to the first certificate";
    try {
      PrivateKey key =
          KeyFactory.getInstance(certified.getAlgorithm())
              .generatePrivate(new PKCS8EncodedKeySpec(encoded));
      if (arePair(certified, key)) {
        return key;
      }
    } catch (InvalidKeySpecException | SignatureException e) {
      throw new IOException(mismatch + ", or is damaged", e);
    }
    throw new IOException(mismatch);
  }

  private static boolean arePair(PublicKey certified, PrivateKey key)
      throws GeneralSecurityException {
    if (certified instanceof RSAKey one && key instanceof RSAKey other) {
      return one.getModulus().equals(other.getModulus());
    }
    Signature signature =
        Signature.getInstance(
            switch (key.getAlgorithm()) {
              case "EC" -> "SHA256withECDSA";
              case "DSA" -> "SHA256withDSA";
              default -> key.getAlgorithm();
            });
    signature.initSign(key);
    signature.update(certified.getEncoded());
    byte[] signed = signature.sign();
    signature.initVerify(certified);
    signature.update(certified.getEncoded());
    return signature.verify(signed);
  }

  private static byte[] contentOf(Matcher block) {
    return Base64.getMimeDecoder().decode(block.group(2));
  }
}
