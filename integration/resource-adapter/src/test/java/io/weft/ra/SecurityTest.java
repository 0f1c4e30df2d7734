package io.weft.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.access.Credential;
import io.weft.jms.WeftConnectionFactory;
import io.weft.ra.connect.UserAndPassword;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSSecurityException;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ResourceAdapterInternalException;
import jakarta.resource.spi.security.PasswordCredential;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SecurityTest extends AdapterFixture {
  private static String descriptor(String name) throws IOException {
    return Files.readString(Path.of("src/main/rar/META-INF", name));
  }

  private static List<String> elements(String name, String xml) {
    return Pattern.compile("<" + name + ">(.*?)</", Pattern.DOTALL)
        .matcher(xml)
        .results()
        .map(each -> each.group(1))
        .toList();
  }

  @Test
  void aUserInAFactorysOwnUrlKeepsTheAdaptersLoginOut() throws Exception {
    Server.configure(server.adapter, "user=admin", "password=high");
    String own = "url=" + url + "?user=low&password=l";
    assertThat(server.managed(own).target().login()).isEqualTo(UserAndPassword.NONE);
    assertThat(server.managed(own, "password=p").target().login())
        .isEqualTo(new UserAndPassword(null, "p"));
  }

  @Test
  void aPasswordWithoutAUserGoesWithTheNextUser() throws Exception {
    Server.configure(server.adapter, "user=admin", "password=high");
    assertThat(server.managed("password=own").target().login())
        .isEqualTo(new UserAndPassword("admin", "own"));
  }

  @Test
  void wildFlysRecoveryLogsInAsTheFactoryDoes() throws Exception {
    String xml = descriptor("ironjacamar.xml");
    PasswordCredential credential =
        new PasswordCredential(
            elements("user-name", xml).get(0), elements("password", xml).get(0).toCharArray());
    Subject subject = new Subject(true, Set.of(), Set.of(), Set.of(credential));
    for (WeftManagedConnectionFactory managed :
        List.of(server.managed(), server.managed("user=own"))) {
      credential.setManagedConnectionFactory(managed);
      assertThat(managed.createManagedConnection(subject, null).getMetaData().getUserName())
          .isEqualTo(managed.getUser());
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "connectionParameters=host=localhost;sslEnabled=true;trustStorePassword=s3cret",
        "trustedPackages=a.b",
        "deserializationAllowList=a.b",
        "deserializationDenyList=a.b",
        "deserializationWhiteList=a.b",
        "deserializationBlackList=a.b"
      })
  void anotherAdaptersSecurityPropertyFailsTheDeployment(String property) throws Exception {
    String name = property.substring(0, property.indexOf('='));
    WeftResourceAdapter adapter = Server.configure(new WeftResourceAdapter(), property);
    assertThatThrownBy(
            () ->
                adapter.start(
                    Server.fake(BootstrapContext.class, (proxy, method, arguments) -> null)))
        .isInstanceOf(ResourceAdapterInternalException.class)
        .hasMessageContaining(name)
        .hasMessageNotContaining("s3cret");
    assertThatThrownBy(() -> server.factory(pool, property)).hasMessageContaining(name);
    assertThatThrownBy(() -> server.activate(new Bean(true), "destination=orders", property))
        .hasMessageContaining(name);
    assertThat(elements("config-property-name", descriptor("ra.xml"))).contains(name);
  }

  @Test
  void aNodeWithUsersChecksTheFactorysLoginAndTheApplications(@TempDir Path folder)
      throws Exception {
    Path users =
        Files.writeString(
            folder.resolve("users"), "user ann admin " + Credential.of(" right", 4096).text());
    String address = "127.0.0.1:" + Server.freePort();
    try (WeftConnectionFactory node =
        new WeftConnectionFactory("vm://guarded?users=" + users + "&listen=" + address)) {
      node.createConnection().close();
      WeftManagedConnectionFactory managed =
          server.managed("url=tcp://" + address, "user=ann", "password= right");

      managed.createManagedConnection(null, null).destroy();
      ConnectionFactory pooled = (ConnectionFactory) managed.createConnectionFactory(pool);
      try (Connection guesser = pooled.createConnection("ann", "wrong")) {
        assertThatThrownBy(guesser::createSession).isInstanceOf(JMSSecurityException.class);
      }
    }
  }

  @Test
  void theTlsPropertiesAreInheritedAndBecomeOptions() throws Exception {
    Server.configure(server.adapter, "sslEnabled=true", "trustStore=a", "trustStorePassword= b");

    assertThat(optionsOf("url=tcp://a", "keyStore=c", "keyStorePassword=d", "trustStore=e"))
        .containsOnly(
            "url=tcp://a",
            "sslEnabled=true",
            "trustStore=e",
            "trustStorePassword= b",
            "keyStore=c",
            "keyStorePassword=d");
    assertThat(optionsOf("url=tcp://a?sslEnabled=true", "sslEnabled=false"))
        .containsOnly("url=tcp://a?sslEnabled=true");
  }

  private List<String> optionsOf(String... properties) throws Exception {
    return Collections.list(server.managed(properties).target().factory().getReference().getAll())
        .stream()
        .map(each -> each.getType() + "=" + each.getContent())
        .toList();
  }

  @Test
  void aTlsPropertyThatWouldHaveNoEffectIsRefused() {
    assertThatThrownBy(() -> optionsOf("keyStorePassword=s3cret"))
        .hasMessageContaining("TLS is not on")
        .hasMessageNotContaining("s3cret");
    assertThatThrownBy(
            () ->
                Server.configure(
                        new WeftActivationSpec(), "connectionFactoryLookup=f", "sslEnabled=true")
                    .target(server.adapter))
        .hasMessageContaining("that factory's TLS");
  }

  @Test
  void turningTlsOffIsHonoured() throws Exception {
    assertThat(server.factory(pool, "sslEnabled=false", "trustStore=")).isNotNull();
  }

  @Test
  void everyKindOfFactoryDeclaresTheSameProperties() throws Exception {
    List<String> parts = List.of(descriptor("ra.xml").split("</?connection-definition>"));
    assertThat(parts)
        .filteredOn(part -> part.contains("<managedconnectionfactory-class>"))
        .hasSize(3)
        .allSatisfy(
            part ->
                assertThat(elements("config-property-name", part))
                    .contains("user", "serverUrl", "sslEnabled")
                    .isEqualTo(elements("config-property-name", parts.get(1))));
  }
}
