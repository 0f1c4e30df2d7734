package io.weft.ra.connect;

import jakarta.resource.spi.ConnectionRequestInfo;
import org.jspecify.annotations.Nullable;

/** A user and a password. Without a user, the URL's apply. */
public record Login(@Nullable String user, @Nullable String password)
    implements ConnectionRequestInfo {
  public static final Login NONE = new Login(null, null);

  /** This login if it names a user, and else the other. */
  public Login or(Login other) {
    return user == null || user.isEmpty() ? other : this;
  }

  @Override
  public String toString() {
    return "Login[" + user + "]";
  }
}
