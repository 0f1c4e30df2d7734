package io.weft.node.destination;

import io.weft.core.access.Credential;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;

/**
 * Identifies the connection that a message or a call came from.
 *
 * @param id the node's id for the connection: its origin, bound to its user by {@link #own}
 * @param origin the number that the connection chose for itself, which subscribers can see
 * @param clientId empty if it has none
 */
public record ClientIdentity(long id, long origin, String clientId, UserAccount account) {
  /** The node itself. */
  public static final ClientIdentity NODE = new ClientIdentity(0, "");

  /** Makes a trusted identity, such as one that is restored from the journal. */
  public ClientIdentity(long origin, String clientId) {
    this(origin, origin, clientId, UserAccount.TRUSTED);
  }

  public static ClientIdentity of(long origin, UserAccount account) {
    return new ClientIdentity(own(origin, account), origin, "", account);
  }

  public ClientIdentity withClientId(String claimed) {
    return new ClientIdentity(id, origin, claimed, account);
  }

  /**
   * Hashes a number that a client chose with its user's name, so that no other user can produce the
   * result. A session's number is part of each of its message ids, so anyone who reads a message
   * could otherwise impersonate the session.
   */
  public static long own(long chosen, UserAccount account) {
    if (account.name().isEmpty()) {
      return chosen;
    }
    byte[] both = new Encoder(64).putLong(chosen).putString(account.name()).toArray();
    return Bytes.getLong(Credential.sha256(both), 0);
  }

  /** Throws unless the connection's user has this right on the address. */
  public void require(Right right, Address address) throws RefusedException {
    if (!account.allows(right, address)) {
      throw forbid("has no right to " + right + " on the " + address);
    }
  }

  /** Makes a refusal whose text is the user's name followed by {@code what}. */
  public RefusedException forbid(String what) {
    return new RefusedException(ErrorCode.FORBIDDEN, "Refused: " + account + " " + what);
  }
}
