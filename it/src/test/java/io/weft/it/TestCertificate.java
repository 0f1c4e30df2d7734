package io.weft.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;

/** Self-signed certificates for {@link Schemes#host}, which keytool makes on first use. */
public enum TestCertificate {
  NODE("CN=node"),
  ANN("CN=ann,O=Shop"),
  REPLICA("CN=replica"),
  STRANGER("CN=stranger,O=CN\\=ann"),
  EXPIRED("CN=expired");

  public static final String PASSWORD = "store-secret";

  private static final Map<TestCertificate, Path> FILES = new ConcurrentHashMap<>();

  private final String subject;

  TestCertificate(String subject) {
    this.subject = subject;
  }

  /** A PKCS12 file with the key and the certificate. */
  public Path file() {
    return FILES.computeIfAbsent(this, each -> assertDoesNotThrow(each::generate));
  }

  private Path generate() throws Exception {
    Path folder = Files.createTempDirectory("weft-certificate");
    Path file = folder.resolve("store.p12");
    folder.toFile().deleteOnExit();
    file.toFile().deleteOnExit();
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "keytool").toString());
    command.addAll(List.of("-J-XX:TieredStopAtLevel=1", "-genkeypair", "-keyalg", "EC"));
    command.addAll(List.of("-alias", "key", "-dname", subject, "-ext", "san=ip:" + Schemes.host()));
    command.addAll(List.of("-keystore", file.toString(), "-storepass", PASSWORD));
    if (this == EXPIRED) {
      command.addAll(List.of("-startdate", "-2d", "-validity", "1"));
    }
    Process keytool = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(keytool.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
    assertThat(keytool.waitFor()).as(output).isZero();
    return file;
  }

  /** The options of an end that uses TLS and shows this certificate. */
  public String shown() {
    return "sslEnabled=true&keyStorePath=" + file() + "&keyStorePassword=" + PASSWORD;
  }

  /** The options of an end that uses TLS and trusts this certificate. */
  public String trusted() {
    return "sslEnabled=true&trustStorePath=" + file() + "&trustStorePassword=" + PASSWORD;
  }

  public KeyStore store() throws GeneralSecurityException, IOException {
    return KeyStore.getInstance(file().toFile(), PASSWORD.toCharArray());
  }

  public String certificateAsPem() throws GeneralSecurityException, IOException {
    return pem("CERTIFICATE", store().getCertificate("key").getEncoded());
  }

  public String keyAsPem() throws GeneralSecurityException, IOException {
    return pem("PRIVATE KEY", store().getKey("key", PASSWORD.toCharArray()).getEncoded());
  }

  private static String pem(String label, byte[] content) {
    return "-----BEGIN %s-----\n%s\n-----END %s-----\n"
        .formatted(label, Base64.getMimeEncoder().encodeToString(content), label);
  }

  /** The JDK's own TLS, showing this certificate and trusting another. */
  public SSLContext context(TestCertificate trusted) throws GeneralSecurityException, IOException {
    KeyManagerFactory keys = KeyManagerFactory.getInstance("PKIX");
    keys.init(store(), PASSWORD.toCharArray());
    TrustManagerFactory trust = TrustManagerFactory.getInstance("PKIX");
    trust.init(trusted.store());
    SSLContext context = SSLContext.getInstance("TLS");
    context.init(keys.getKeyManagers(), trust.getTrustManagers(), null);
    return context;
  }
}
