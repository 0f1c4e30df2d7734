package io.weft.ra.connect;

import jakarta.resource.spi.ConnectionRequestInfo;
import org.jspecify.annotations.Nullable;

/** A user and a password. Without a user, the URL's apply. */
public record Login(@Nullable String user, @Nullable String password)
    implements ConnectionRequestInfo {
  public static final Login NONE = new Login(null, null);

  /** An empty user or password is none. */
  public Login {
    user = "".equals(user) ? null : user;
    password = "".equals(password) ? null : password;
  }

  /** This login if it names a user, and else the other, with this password if there is one. */
  public Login or(Login other) {
    return user != null
        ? this
        : new Login(other.user, password == null ? other.password : password);
  }

  @Override
  public String toString() {
    return "Login[" + user + "]";
  }
}
