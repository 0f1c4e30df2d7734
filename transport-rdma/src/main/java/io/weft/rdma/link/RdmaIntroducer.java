package io.weft.rdma.link;

import io.weft.core.codec.Decoder;
import io.weft.core.codec.Encoder;
import io.weft.core.codec.MalformedException;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.Setting;
import io.weft.core.settings.Settings;
import io.weft.core.transport.Introducer;
import java.io.IOException;
import java.net.InetAddress;
import java.util.List;

/**
 * Introduces one client to others. Its terms are the node's settings for links and notices, so that
 * a producer makes its own as the operator has chosen.
 *
 * @param client the address from which the client reaches the node
 */
record RdmaIntroducer(InetAddress client, Settings settings) implements Introducer {
  private static final List<Setting<?>> TERMS =
      List.of(
          NodeSettings.RDMA_PORTS,
          NodeSettings.RDMA_TRAFFIC_CLASS,
          NodeSettings.RDMA_ACK_TIMEOUT,
          NodeSettings.NOTICES,
          NodeSettings.NOTICE_GROUPS,
          NodeSettings.NOTICE_PORT,
          NodeSettings.NOTICE_SERVICE_LEVEL,
          NodeSettings.NOTICE_TRAFFIC_CLASS);

  @Override
  public byte[] terms() {
    Encoder out = new Encoder(64);
    TERMS.forEach(setting -> out.putString(String.valueOf(settings.get(setting))));
    return out.toArray();
  }

  static Settings settingsOf(byte[] terms) throws IOException {
    try {
      Decoder in = new Decoder(terms);
      Settings read = Settings.DEFAULTS;
      for (Setting<?> setting : TERMS) {
        read = read.with(setting, in.getText());
      }
      return read;
    } catch (MalformedException | IllegalArgumentException e) {
      throw new IOException(
          "The node's terms for direct paths are malformed: " + e.getMessage(), e);
    }
  }

  @Override
  public boolean leadsToClient(byte[] offer) {
    try {
      return ConnectOffer.decode(offer).addresses().stream()
          .allMatch(each -> each.getAddress().equals(client));
    } catch (IOException malformed) {
      return false;
    }
  }
}
