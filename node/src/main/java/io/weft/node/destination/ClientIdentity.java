package io.weft.node.destination;

import io.weft.core.access.Credential;
import io.weft.core.access.Right;
import io.weft.core.access.UserAccount;
import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.message.Address;
import io.weft.core.protocol.ErrorCode;

/**
 * The connection that a message or a call came from.
 *
 * @param id what the node knows it by: its origin, made {@link #own}
 * @param origin what it calls itself, which subscribers can see
 * @param clientId empty if it has none
 */
public record ClientIdentity(long id, long origin, String clientId, UserAccount account) {
  /** The node itself. */
  public static final ClientIdentity NODE = new ClientIdentity(0, "");

  /** One that the journal tells of. */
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
   * Turns a number that a client chose into one that only its user can arrive at. A session's is in
   * each of its messages' ids, so anyone who reads one could otherwise pass for it.
   */
  public static long own(long chosen, UserAccount account) {
    if (account.name().isEmpty()) {
      return chosen;
    }
    byte[] both = new Encoder(64).putLong(chosen).putString(account.name()).toArray();
    return Bytes.getLong(Credential.sha256(both), 0);
  }

  /** Refuses unless its user has a right. */
  public void require(Right right, Address address) throws RefusedException {
    if (!account.allows(right, address)) {
      throw forbid("has no right to " + right + " on the " + address);
    }
  }

  /** A refusal that goes on from the user's name. */
  public RefusedException forbid(String what) {
    return new RefusedException(ErrorCode.FORBIDDEN, "Refused: " + account + " " + what);
  }
}
