package io.weft.ra;

import io.weft.ra.connect.UserAndPassword;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The properties that the adapter, its factories and its beans all have. Where a factory or a bean
 * gives none, the adapter's applies. A blank value counts as not set, since servers pass blanks for
 * properties that nobody configured.
 */
public abstract class ConnectionProperties extends RefusedProperties {
  private static final long serialVersionUID = 1;

  private @Nullable String url;
  private @Nullable String user;
  private @Nullable String password;

  ConnectionProperties() {}

  /**
   * Returns the new value stripped of surrounding space, or the old value if the new one is null or
   * blank.
   */
  static @Nullable String given(@Nullable String value, @Nullable String old) {
    return value == null || value.isBlank() ? old : value.strip();
  }

  final UserAndPassword login() {
    return new UserAndPassword(user, password);
  }

  /** What {@code equals} compares. */
  final List<@Nullable Object> connectionValues() {
    return Arrays.asList(url, user, password, tlsValues(), deliveryValues());
  }

  public @Nullable String getUrl() {
    return url;
  }

  public void setUrl(@Nullable String url) {
    this.url = given(url, this.url);
  }

  public @Nullable String getServerUrl() {
    return url;
  }

  /** ActiveMQ Classic's name for {@code url}. */
  public void setServerUrl(@Nullable String url) {
    setUrl(url);
  }

  public @Nullable String getUser() {
    return user;
  }

  public void setUser(@Nullable String user) {
    this.user = given(user, this.user);
  }

  public @Nullable String getUserName() {
    return user;
  }

  /** The name for {@code user} in Artemis and ActiveMQ Classic. */
  public void setUserName(@Nullable String user) {
    setUser(user);
  }

  public @Nullable String getPassword() {
    return password;
  }

  public void setPassword(@Nullable String password) {
    this.password = password == null || password.isEmpty() ? null : password;
  }
}
