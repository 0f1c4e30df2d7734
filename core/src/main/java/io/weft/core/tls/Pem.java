package io.weft.core.tls;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateFactory;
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

  private Pem() {}

  static boolean matches(byte[] file) {
    return BLOCK.matcher(new String(file, StandardCharsets.ISO_8859_1)).find();
  }

  /** The password guards the key only in the store that is returned. */
  static KeyStore read(byte[] file, char[] password) throws GeneralSecurityException, IOException {
    List<Certificate> chain = new ArrayList<>();
    byte[] key = null;
    Matcher block = BLOCK.matcher(new String(file, StandardCharsets.ISO_8859_1));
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
      KeyFactory keys = KeyFactory.getInstance(chain.get(0).getPublicKey().getAlgorithm());
      store.setKeyEntry(
          "key",
          keys.generatePrivate(new PKCS8EncodedKeySpec(key)),
          password,
          chain.toArray(Certificate[]::new));
    }
    return store;
  }

  private static byte[] contentOf(Matcher block) {
    return Base64.getMimeDecoder().decode(block.group(2));
  }
}
