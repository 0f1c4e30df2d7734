package io.weft.ra.connect;

import jakarta.resource.spi.ConnectionRequestInfo;
import org.jspecify.annotations.Nullable;

/** A user and a password. Without a user, the URL's apply. */
public record UserAndPassword(@Nullable String user, @Nullable String password)
    implements ConnectionRequestInfo {
  public static final UserAndPassword NONE = new UserAndPassword(null, null);

  /** An empty user or password is none. */
  public UserAndPassword {
    user = "".equals(user) ? null : user;
    password = "".equals(password) ? null : password;
  }

  /** This login if it names a user, and else the other, with this password if there is one. */
  public UserAndPassword or(UserAndPassword other) {
    return user != null
        ? this
        : new UserAndPassword(other.user, password == null ? other.password : password);
  }

  @Override
  public String toString() {
    return "Login[" + user + "]";
  }
}
