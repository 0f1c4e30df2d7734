package io.weft.core.hello;

import io.weft.core.access.Credential;
import io.weft.core.settings.ClientSettings;
import io.weft.core.settings.Endpoint;
import io.weft.core.settings.LogOnce;
import io.weft.core.settings.Settings;
import java.io.IOException;
import java.security.MessageDigest;

/** The client's side of a login. */
final class ClientLogin {
  private final String user;
  private final String password;

  /** Sends a handshake message, and waits for the node's answer. */
  interface Asking {
    <T extends HandshakeMessage> T ask(HandshakeMessage question, Class<T> expected)
        throws IOException, ClientHandshake.Declined;
  }

  ClientLogin(Settings settings) {
    user = settings.get(ClientSettings.USER);
    password = settings.get(ClientSettings.PASSWORD);
  }

  /** Handles a node that asks for no login, although this client may have a password. */
  void skip(Endpoint node, DialState.Purpose purpose) throws LoginDeniedException {
    if (!password.isEmpty() && purpose == DialState.Purpose.REPLICATE) {
      throw new LoginDeniedException("it asks for no secret, so it cannot prove that it knows it.");
    }
    if (!password.isEmpty() && purpose != DialState.Purpose.REPLICATE_UNPROVEN) {
      LogOnce.warn(
          "The node at " + node + " has no users, so the name and password are not checked.");
    }
  }

  /**
   * Logs in by the password, or without one by the certificate that TLS has shown.
   *
   * @param binding see {@link Scram}
   */
  void logIn(Asking node, byte[] binding) throws IOException, ClientHandshake.Declined {
    if (user.length() > Scram.LONGEST_USER) {
      throw new LoginDeniedException("the user's name is longer than any that a node can have.");
    }
    if (password.isEmpty()) {
      node.ask(new HandshakeMessage.Claim(user), HandshakeMessage.Admitted.class);
      return;
    }
    HandshakeMessage.Login login =
        new HandshakeMessage.Login(user, Scram.random(Scram.NONCE_BYTES));
    HandshakeMessage.Challenge challenge = node.ask(login, HandshakeMessage.Challenge.class);
    int iterations = challenge.iterations();
    // Too few iterations make the password cheap to guess from the proof, and too many would
    // tie up this thread.
    if (iterations < Credential.FEWEST_ITERATIONS || iterations > Credential.MOST_ITERATIONS) {
      throw new LoginDeniedException(
          "it asks for %d iterations of the password's hash, and a Weft node asks for %d to %d."
              .formatted(iterations, Credential.FEWEST_ITERATIONS, Credential.MOST_ITERATIONS));
    }
    byte[] salted = SaltedPasswords.of(password, challenge.salt(), iterations);
    Scram scram = new Scram(login, challenge, binding);
    HandshakeMessage.Admitted admitted =
        node.ask(new HandshakeMessage.Proof(scram.proof(salted)), HandshakeMessage.Admitted.class);
    if (!MessageDigest.isEqual(
        admitted.signature(), scram.signature(Credential.serverKey(salted)))) {
      throw new LoginDeniedException(
          "it cannot prove that it knows this user, so it may be posing as the node.");
    }
  }
}
