package io.weft.node.hello;

import io.weft.core.settings.Settings;
import io.weft.core.tls.Tls;
import io.weft.node.access.Users;
import java.io.IOException;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/**
 * Says which clients a {@link HandshakeListener} admits.
 *
 * @param tls null without TLS
 */
public record AdmissionPolicy(Users users, @Nullable Tls tls) {
  /** Reads the keys that the settings name. The exception's message is for users. */
  public static AdmissionPolicy of(Settings settings, Users users, InetSocketAddress bind)
      throws IOException {
    try {
      return new AdmissionPolicy(users, Tls.ofNode(settings));
    } catch (IOException e) {
      throw ListeningPort.cannotListen(bind, e);
    }
  }
}
