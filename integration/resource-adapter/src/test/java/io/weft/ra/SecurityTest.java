package io.weft.ra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.ra.connect.Login;
import jakarta.resource.spi.BootstrapContext;
import jakarta.resource.spi.ResourceAdapterInternalException;
import jakarta.resource.spi.security.PasswordCredential;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import javax.security.auth.Subject;
import org.junit.jupiter.api.Test;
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
    assertThat(server.managed(own).target().login()).isEqualTo(Login.NONE);
    assertThat(server.managed(own, "password=p").target().login()).isEqualTo(new Login(null, "p"));
  }

  @Test
  void aPasswordWithoutAUserGoesWithTheNextUser() throws Exception {
    Server.configure(server.adapter, "user=admin", "password=high");
    assertThat(server.managed("password=own").target().login())
        .isEqualTo(new Login("admin", "own"));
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
        "sslEnabled=true",
        "trustStore=s3cret",
        "keyStore=s3cret",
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
