package io.weft.spring.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.settings.Settings;
import io.weft.core.settings.TlsSettings;
import io.weft.node.Node;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.ssl.SslBundle;
import org.springframework.boot.ssl.SslBundleRegistry;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.boot.ssl.jks.JksSslStoreBundle;
import org.springframework.boot.ssl.jks.JksSslStoreDetails;
import org.springframework.jms.JmsSecurityException;

class SslBundleTest {
  private static final String PASSWORD = "store-secret";

  @TempDir Path folder;

  private Path newKeyStore() throws Exception {
    Path file = folder.resolve("store.p12");
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC"));
    command.addAll(List.of("-dname", "CN=shop", "-ext", "san=ip:127.0.0.1"));
    command.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
    Process keytool =
        new ProcessBuilder(command)
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .start();
    assertThat(keytool.waitFor()).isZero();
    return file;
  }

  @Test
  void connectionsUseTheBundleAndEachUsableReloadOfIt() throws Exception {
    Path store = newKeyStore();
    Settings mutual =
        Settings.DEFAULTS
            .with(TlsSettings.SSL_ENABLED, "true")
            .with(TlsSettings.NEED_CLIENT_AUTH, "true")
            .with(TlsSettings.KEYS.path(), store.toString())
            .with(TlsSettings.KEYS.password(), PASSWORD)
            .with(TlsSettings.TRUST.path(), store.toString())
            .with(TlsSettings.TRUST.password(), PASSWORD);
    try (Node node = Node.start(mutual, new InetSocketAddress("127.0.0.1", 0));
        App app =
            App.start(
                "weft.url=tcp://127.0.0.1:" + node.address().getPort(),
                "weft.ssl.bundle=shop",
                "spring.jms.cache.enabled=false",
                // Boot 4's own metrics throw at a bundle that cannot be read.
                "spring.autoconfigure.exclude=org.springframework.boot.micrometer.metrics.autoconfigure.ssl.SslMetricsAutoConfiguration",
                "spring.ssl.bundle.jks.shop.keystore.location=" + store.toUri(),
                "spring.ssl.bundle.jks.shop.keystore.password=" + PASSWORD,
                "spring.ssl.bundle.jks.shop.truststore.location=" + store.toUri(),
                "spring.ssl.bundle.jks.shop.truststore.password=" + PASSWORD)) {
      SslBundleRegistry registry = app.bean(SslBundleRegistry.class);
      SslBundle whole = app.bean(SslBundles.class).getBundle("shop");
      JksSslStoreDetails trust =
          JksSslStoreDetails.forLocation(store.toUri().toString()).withPassword(PASSWORD);
      app.assertEmpty("first");

      registry.updateBundle("shop", trusting(trust.withPassword("wrong")));
      app.assertEmpty("second");

      registry.updateBundle("shop", trusting(trust));
      assertThatThrownBy(() -> app.jms().convertAndSend("q", "without a key"))
          .isInstanceOf(JmsSecurityException.class);

      registry.updateBundle("shop", whole);
      app.assertEmpty("last");
    }
  }

  private static SslBundle trusting(JksSslStoreDetails trust) {
    return SslBundle.of(new JksSslStoreBundle(null, trust));
  }
}
