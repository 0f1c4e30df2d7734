package io.weft.core.access;

import io.weft.core.message.Address;
import io.weft.core.settings.Printable;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A user, as a running node knows them. Any thread may call.
 *
 * <p>An account only ever gains rights. When its user loses one, or gets another password, it is
 * <em>revoked</em> and a new one takes its place. So whatever was opened to an account, such as a
 * protection domain, may be kept under this object's identity.
 */
public final class UserAccount {
  /** For the clients of a node without users. It may do anything. */
  public static final UserAccount TRUSTED =
      new UserAccount("", null, Grant.everywhere(Right.values()));

  /**
   * For a client in the process of a node with users. It may do anything, and no user can have this
   * name.
   */
  public static final UserAccount IN_PROCESS =
      new UserAccount("in process", null, Grant.everywhere(Right.values()));

  private final String name;
  private final @Nullable Credential credential;
  private volatile Set<Grant> grants;
  private volatile UserLimits limits = UserLimits.NONE;
  private volatile boolean revoked;

  public UserAccount(String name, @Nullable Credential credential, Set<Grant> grants) {
    this.name = name;
    this.credential = credential;
    this.grants = Set.copyOf(grants);
  }

  /** Empty for {@link #TRUSTED}. */
  public String name() {
    return name;
  }

  /** Null if the user can log in only by a client certificate. */
  public @Nullable Credential credential() {
    return credential;
  }

  public UserLimits limits() {
    return limits;
  }

  public void setLimits(UserLimits newLimits) {
    limits = newLimits;
  }

  public Set<Grant> grants() {
    return grants;
  }

  /** For a wildcard, whether the right holds for every topic that it stands for. */
  public boolean allows(Right right, Address address) {
    return !revoked
        && (hasEverywhere(right)
            || grants.stream().anyMatch(each -> each.right() == right && each.covers(address)));
  }

  public boolean hasEverywhere(Right right) {
    return !revoked && grants.contains(new Grant(right, Grant.EVERYTHING));
  }

  public boolean hasAnywhere(Right right) {
    return !revoked && grants.stream().anyMatch(each -> each.right() == right);
  }

  /**
   * Whether the operator has declared a destination by giving its exact name in one of this user's
   * roles.
   */
  public boolean names(Address address) {
    return grants.stream().anyMatch(each -> each.names(address));
  }

  public boolean isRevoked() {
    return revoked;
  }

  public void revoke() {
    revoked = true;
  }

  /**
   * Adopts the rights and limits of the same user's newer entry. Returns false, and changes
   * nothing, if that entry lacks one of the current rights or has another password.
   */
  public boolean growInto(UserAccount newer) {
    boolean grows = hasSameSecret(newer) && newer.grants.containsAll(grants);
    if (grows) {
      grants = newer.grants;
      limits = newer.limits;
    }
    return grows;
  }

  public boolean hasSameSecret(UserAccount other) {
    return secret().equals(other.secret());
  }

  private String secret() {
    return credential == null ? "" : credential.text();
  }

  @Override
  public String toString() {
    return name.isEmpty() ? "an anonymous user" : "the user " + Printable.quote(name);
  }
}
