package io.weft.core.hello;

import io.weft.core.access.Credential;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.security.MessageDigest;

/** The client's side of a login. */
final class Introduction {
  private final String user;
  private final String password;

  /** Sends a step, and waits for the node's answer. */
  interface Asking {
    <T extends Step> T ask(Step question, Class<T> expected) throws IOException, Call.Declined;
  }

  Introduction(Settings settings) {
    user = settings.get(ClientSettings.USER);
    password = settings.get(ClientSettings.PASSWORD);
  }

  /** For a node that asks for no login. */
  void skip(Endpoint node, Approach.Purpose purpose) throws DeniedException {
    if (!password.isEmpty() && purpose == Approach.Purpose.REPLICATE) {
      throw new DeniedException("it asks for no secret, so it cannot prove that it knows it.");
    }
    if (!password.isEmpty()) {
      LogOnce.warn(
          "The node at " + node + " has no users, so the name and password are not checked.");
    }
  }

  /**
   * Logs in by the password, or without one by the certificate that TLS has shown.
   *
   * @param binding see {@link Scram}
   */
  void logIn(Asking node, byte[] binding) throws IOException, Call.Declined {
    if (user.length() > Scram.LONGEST_USER) {
      throw new DeniedException("the user's name is longer than any that a node can have.");
    }
    if (password.isEmpty()) {
      node.ask(new Step.Claim(user), Step.Admitted.class);
      return;
    }
    Step.Login login = new Step.Login(user, Scram.random(Scram.NONCE_BYTES));
    Step.Challenge challenge = node.ask(login, Step.Challenge.class);
    int iterations = challenge.iterations();
    // Too few would make the proof cheap to guess from, and too many would hold this thread.
    if (iterations < Credential.FEWEST_ITERATIONS || iterations > Credential.MOST_ITERATIONS) {
      throw new DeniedException(
          "it asks for %d iterations of the password's hash, and a Weft node asks for %d to %d."
              .formatted(iterations, Credential.FEWEST_ITERATIONS, Credential.MOST_ITERATIONS));
    }
    byte[] salted = SaltedPasswords.of(password, challenge.salt(), iterations);
    Scram scram = new Scram(login, challenge, binding);
    Step.Admitted admitted = node.ask(new Step.Proof(scram.proof(salted)), Step.Admitted.class);
    if (!MessageDigest.isEqual(
        admitted.signature(), scram.signature(Credential.serverKey(salted)))) {
      throw new DeniedException(
          "it cannot prove that it knows this user, so it may be posing as the node.");
    }
  }
}
