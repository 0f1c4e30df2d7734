package io.weft.node.destination;

import io.weft.core.access.Account;
import io.weft.core.access.Credential;
import io.weft.core.access.Right;
import io.weft.core.codec.Bytes;
import io.weft.core.codec.Encoder;
import io.weft.core.control.Problem;
import io.weft.core.message.Address;

/**
 * The connection that a message or a call came from.
 *
 * @param id what the node knows it by: its origin, made {@link #own}
 * @param origin what it calls itself, which subscribers can see
 * @param clientId empty if it has none
 */
public record Sender(long id, long origin, String clientId, Account account) {
  /** The node itself. */
  public static final Sender NODE = new Sender(0, "");

  /** One that the journal tells of. */
  public Sender(long origin, String clientId) {
    this(origin, origin, clientId, Account.TRUSTED);
  }

  public static Sender of(long origin, Account account) {
    return new Sender(own(origin, account), origin, "", account);
  }

  public Sender withClientId(String claimed) {
    return new Sender(id, origin, claimed, account);
  }

  /**
   * Turns a number that a client chose into one that only its user can arrive at. A session's is in
   * each of its messages' ids, so anyone who reads one could otherwise pass for it.
   */
  public static long own(long chosen, Account account) {
    if (account.name().isEmpty()) {
      return chosen;
    }
    byte[] both = new Encoder(64).putLong(chosen).putString(account.name()).toArray();
    return Bytes.getLong(Credential.sha256(both), 0);
  }

  /** Refuses unless its user has a right. */
  public void require(Right right, Address address) throws Refusal {
    if (!account.allows(right, address)) {
      throw forbid("has no right to " + right + " on the " + address);
    }
  }

  /** A refusal that goes on from the user's name. */
  public Refusal forbid(String what) {
    return new Refusal(Problem.FORBIDDEN, "Refused: " + account + " " + what);
  }
}
