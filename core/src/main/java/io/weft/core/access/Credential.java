package io.weft.core.access;

import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.text.Normalizer;
import java.util.Base64;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.crypto.Mac;
import javax.crypto.SecretKeyFactory;
import javax.crypto.spec.PBEKeySpec;
import javax.crypto.spec.SecretKeySpec;

/**
 * What a node keeps of a password: the keys of SCRAM-SHA-256 (RFC 7677), written as in RFC 5803.
 * They let it check a client's proof, and are not enough to log in with.
 */
@SuppressWarnings("ArrayRecordComponent") // Compared by their text.
public record Credential(int iterations, byte[] salt, byte[] storedKey, byte[] serverKey) {
  /** What OWASP advises for PBKDF2 with SHA-256. */
  public static final int ITERATIONS = 600_000;

  public static final int FEWEST_ITERATIONS = 4096;
  public static final int MOST_ITERATIONS = 10_000_000;
  public static final int SALT_BYTES = 16;

  private static final String HMAC = "HmacSHA256";
  private static final String KEY = "([A-Za-z0-9+/]{43}=)";
  private static final Pattern TEXT =
      Pattern.compile("SCRAM-SHA-256\\$(\\d{1,8}):([A-Za-z0-9+/]{22}==)\\$" + KEY + ":" + KEY);

  public Credential {
    if (iterations < FEWEST_ITERATIONS || iterations > MOST_ITERATIONS) {
      throw new IllegalArgumentException(
          "a hash must have " + FEWEST_ITERATIONS + " to " + MOST_ITERATIONS + " iterations");
    }
  }

  /** Hashes a password with a new salt, which is slow on purpose. */
  public static Credential of(String password, int iterations) {
    byte[] salt = new byte[SALT_BYTES];
    new SecureRandom().nextBytes(salt);
    return hash(password, salt, iterations);
  }

  /** Hashes another password with this one's salt and iterations. */
  public Credential withPassword(String password) {
    return hash(password, salt, iterations);
  }

  private static Credential hash(String password, byte[] salt, int iterations) {
    byte[] salted = saltedPassword(password, salt, iterations);
    return new Credential(iterations, salt, sha256(clientKey(salted)), serverKey(salted));
  }

  /**
   * Parses a stored hash. The exception never repeats the text, which may be a password that was
   * put in the users file by hand.
   */
  public static Credential parse(String text) {
    Matcher parts = TEXT.matcher(text);
    if (!parts.matches()) {
      throw new IllegalArgumentException(
          "the last word is neither a hash that weft user add wrote, nor the word certificate");
    }
    Base64.Decoder base64 = Base64.getDecoder();
    return new Credential(
        Integer.parseInt(parts.group(1)),
        base64.decode(parts.group(2)),
        base64.decode(parts.group(3)),
        base64.decode(parts.group(4)));
  }

  public String text() {
    Base64.Encoder base64 = Base64.getEncoder();
    return String.format(
        Locale.ROOT,
        "SCRAM-SHA-256$%d:%s$%s:%s",
        iterations,
        base64.encodeToString(salt),
        base64.encodeToString(storedKey),
        base64.encodeToString(serverKey));
  }

  /**
   * Derives the salted password by PBKDF2, which is the slow step of a login. The password is
   * normalized first, since keyboards compose accents differently.
   */
  public static byte[] saltedPassword(String password, byte[] salt, int iterations) {
    char[] letters = Normalizer.normalize(password, Normalizer.Form.NFKC).toCharArray();
    try {
      return SecretKeyFactory.getInstance("PBKDF2WithHmacSHA256")
          .generateSecret(new PBEKeySpec(letters, salt, iterations, 256))
          .getEncoded();
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM lacks PBKDF2", e);
    }
  }

  public static byte[] clientKey(byte[] saltedPassword) {
    return hmac(saltedPassword, "Client Key".getBytes(StandardCharsets.US_ASCII));
  }

  public static byte[] serverKey(byte[] saltedPassword) {
    return hmac(saltedPassword, "Server Key".getBytes(StandardCharsets.US_ASCII));
  }

  /** Checks a plain-text password. This takes as long as hashing it did. */
  public boolean matches(String password) {
    return MessageDigest.isEqual(
        storedKey, sha256(clientKey(saltedPassword(password, salt, iterations))));
  }

  public static byte[] hmac(byte[] key, byte[] data) {
    try {
      Mac mac = Mac.getInstance(HMAC);
      mac.init(new SecretKeySpec(key, HMAC));
      return mac.doFinal(data);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM lacks HMAC", e);
    }
  }

  public static byte[] sha256(byte[] data) {
    try {
      return MessageDigest.getInstance("SHA-256").digest(data);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("This JVM lacks SHA-256", e);
    }
  }

  @Override
  public String toString() {
    return "a password's hash";
  }
}
