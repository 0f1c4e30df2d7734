package io.weft.core.hello;

import io.weft.core.access.Credential;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Base64;

/**
 * The computations of one SCRAM-SHA-256 exchange (RFC 5802 and 7677). The hello carries the fields
 * in binary, and both ends sign the text that the RFC makes of them.
 */
public final class Scram {
  public static final int NONCE_BYTES = 18;
  public static final int PROOF_BYTES = 32;

  /** The longest user name, in UTF-16 chars: each of a name's 128 code points may take two. */
  static final int LONGEST_USER = 256;

  private static final SecureRandom RANDOM = new SecureRandom();

  private final byte[] transcript;

  /**
   * Starts an exchange.
   *
   * @param binding the hash of the node's certificate as this end sees it; empty without TLS
   */
  public Scram(HandshakeMessage.Login login, HandshakeMessage.Challenge challenge, byte[] binding) {
    this(login.user(), base64(login.nonce()), base64(challenge.nonce()), challenge, binding);
  }

  Scram(
      String user,
      String clientNonce,
      String nodeNonce,
      HandshakeMessage.Challenge hash,
      byte[] binding) {
    byte[] header = utf8(binding.length == 0 ? "n,," : "p=tls-server-end-point,,");
    byte[] channel =
        ByteBuffer.allocate(header.length + binding.length).put(header).put(binding).array();
    transcript =
        utf8(
            String.join(
                ",",
                "n=" + user.replace("=", "=3D").replace(",", "=2C"),
                "r=" + clientNonce,
                "r=" + clientNonce + nodeNonce,
                "s=" + base64(hash.salt()),
                "i=" + hash.iterations(),
                "c=" + base64(channel),
                "r=" + clientNonce + nodeNonce));
  }

  public static byte[] random(int length) {
    byte[] bytes = new byte[length];
    RANDOM.nextBytes(bytes);
    return bytes;
  }

  /** The client's proof that it knows the password. */
  byte[] proof(byte[] saltedPassword) {
    byte[] clientKey = Credential.clientKey(saltedPassword);
    return mask(clientKey, Credential.sha256(clientKey));
  }

  public boolean isProof(byte[] proof, Credential credential) {
    byte[] clientKey = mask(proof, credential.storedKey());
    return MessageDigest.isEqual(Credential.sha256(clientKey), credential.storedKey());
  }

  /** The node's proof that it has the password's hash. */
  public byte[] signature(byte[] serverKey) {
    return Credential.hmac(serverKey, transcript);
  }

  private byte[] mask(byte[] bytes, byte[] storedKey) {
    byte[] masked = Credential.hmac(storedKey, transcript);
    for (int i = 0; i < masked.length; i++) {
      masked[i] ^= bytes[i];
    }
    return masked;
  }

  public static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
