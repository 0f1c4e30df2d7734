package io.weft.node.hello;

import io.weft.core.access.Credential;
import io.weft.core.access.UserAccount;
import io.weft.core.hello.Scram;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Makes up a credential for a user name that has none, so that an attacker cannot tell which users
 * exist.
 *
 * <p>A decoy's salt must stay the same, as a real one does, and must be derived from a secret. The
 * host's machine id is used because it survives a restart. A key made from the real hashes would
 * too, but would let an attacker test password guesses against the salt.
 */
public final class DecoyCredentials {
  private static final Path HOST_ID = Path.of("/etc/machine-id");
  private static final byte[] SECRET = secret();

  private DecoyCredentials() {}

  private static byte[] secret() {
    try {
      byte[] id = Files.readAllBytes(HOST_ID);
      return id.length >= Scram.PROOF_BYTES ? id : Scram.random(Scram.PROOF_BYTES);
    } catch (IOException absent) {
      return Scram.random(Scram.PROOF_BYTES);
    }
  }

  /** A user's hash, or else a decoy. It makes the decoy in either case, so both take as long. */
  public static Credential credentialOf(String user, @Nullable UserAccount account) {
    Credential decoy = credentialOf(user);
    return Objects.requireNonNullElse(account == null ? null : account.credential(), decoy);
  }

  /** A decoy credential, which no proof matches. */
  static Credential credentialOf(String user) {
    byte[] salt = Credential.hmac(SECRET, Scram.utf8("Weft's salt for " + user));
    byte[] noKey = new byte[Scram.PROOF_BYTES];
    return new Credential(
        Credential.ITERATIONS, Arrays.copyOf(salt, Credential.SALT_BYTES), noKey, noKey);
  }
}
