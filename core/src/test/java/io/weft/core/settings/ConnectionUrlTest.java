package io.weft.core.settings;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionUrlTest {
  @ParameterizedTest
  @CsvSource({
    "weft://host, weft://host:7650",
    "'  TCP://Host_1:1/ ', tcp://Host_1:1",
    "shm://127.0.0.1:65535?, shm://127.0.0.1:65535",
    "rdma://[::1], rdma://[::1]:7650",
    "weft://[fe80::1%eth0]:9/?callTimeout=1, weft://[fe80::1%eth0]:9",
    "VM://0, vm://0",
    "vm://localhost, vm://localhost",
    "nio://host:61616, tcp://host:61616",
    "'\uFEFFtcp://host:1\u00A0', tcp://host:1",
    "failover:(vm://0), vm://0",
    "failover:tcp://host:1, tcp://host:1",
  })
  void urlsAreReadAsPeopleTypeThem(String typed, String meant) {
    assertThat(ConnectionUrl.parse(typed).endpoints()).singleElement().hasToString(meant);
  }

  @Test
  void aFailoverListKeepsItsOrderAndSharesItsOptions() {
    ConnectionUrl url =
        ConnectionUrl.parse("(weft://a:1, tcp://[::1])?callTimeout=5;sendTimeout=6&");

    assertThat(url.endpoints())
        .containsExactly(new Endpoint("weft", "a", 1), new Endpoint("tcp", "::1", 7650));
    assertThat(url.settings().get(ClientSettings.CALL_TIMEOUT)).isEqualTo(5);
    assertThat(url.settings().get(ClientSettings.SEND_TIMEOUT)).isEqualTo(6);
  }

  @Test
  void anEmbeddedNodeTakesNodeSettingsToo() {
    Settings settings =
        ConnectionUrl.parse("vm://a?data=/c++/a%20b&listen=[::1]:0&callTimeout=5").settings();

    assertThat(settings.get(NodeSettings.DATA)).isEqualTo("/c++/a b");
    assertThat(Endpoint.parse("weft", settings.get(NodeSettings.LISTEN)))
        .isEqualTo(new Endpoint("weft", "::1", 0));
    assertThat(NodeSettings.ALL).doesNotContain(NodeSettings.LISTEN);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "' ' | is empty",
        "localhost:7650 | scheme is missing",
        "amqp://host | \"amqp\" asks for another protocol",
        "pigeon://host | \"pigeon\" is unknown",
        "weft:// | host is missing",
        "weft://a b | only letters",
        "weft://host: | port must be",
        "weft://host:65536 | port must be",
        "weft://host:0 | cannot be 0",
        "weft://::1 | needs brackets",
        "weft://[::1 | IPv6 address is malformed",
        "weft://host/queue | path",
        "vm:// | needs a name",
        "(weft://a,weft://b | failover list",
        "(weft://a,) | stray comma",
        "(weft://a,vm://b) | cannot hold vm",
        "weft://a?callTimeout | name=value",
        "weft://a?callTimeout=soon | callTimeout must be a whole number",
        "weft://a?callTimeout=1&callTimeout=2 | given twice",
        "weft://a?CALLTIMEOT=1 | did you mean callTimeout?",
        "weft://a?usr=1 | did you mean user?",
        "vm://a?broker.persistent=true | add data=FOLDER",
        "vm://localhost?data= | data is empty",
        "vm://localhost?broker.persistent=no | true or false",
        "weft://a?deserializationDenyList=com.exam* | with commas between them",
        "vm://a?brokerConfig=xbean:activemq.xml | another broker's configuration",
        "(weft://a?user=ann,weft://b?user=bo) | given twice",
        "weft://a?ha=true?sslEnabled=true | put '&' before it",
        "weft://a?user=ann,sslEnabled=true | put '&' before it",
        "weft://a?jms.requestTimeout=soon | jms.requestTimeout must be",
        "weft://a?data=x | only a vm:// URL",
        "vm://a?data=100% | %25",
        "vm://a?listen=a:b | listen must be host:port",
      })
  void aMalformedUrlIsRefusedWithItsCause(String url, String cause) {
    assertThatThrownBy(() -> ConnectionUrl.parse(url))
        .isExactlyInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "weft://bob:hunter2@host",
        "weft://bob:hunter2",
        "bob:hunter2@weft://host",
        "weft://host;password=hunter2",
        "weft://host?password=hunter2&callTimeout=soon",
        "weft://host?password=a;hunter2ssl=b",
        "weft://host?password:hunter2=",
        "weft://host?hunter2",
        "weft://host?password=%hunter2",
        "weft://host?callTimeout=1,password=hunter2",
        "vm://a?listen=bob:hunter2@host",
      })
  void noErrorRepeatsWhatMightBeAPassword(String url) {
    Throwable failure = catchThrowable(() -> ConnectionUrl.parse(url));

    assertThat(failure).isInstanceOf(IllegalArgumentException.class);
    for (Throwable each = failure; each != null; each = each.getCause()) {
      assertThat(each).hasMessageNotContaining("hunter2");
    }
  }

  @Property(seed = "1", tries = 300)
  void anEndpointSurvivesBeingPrintedAndRead(
      @ForAll("hosts") String host, @ForAll @IntRange(min = 1, max = 65_535) int port) {
    Endpoint endpoint = new Endpoint("rdma", host, port);

    assertThat(ConnectionUrl.parse(endpoint.toString()).endpoints()).containsExactly(endpoint);
  }

  @Property(seed = "2", tries = 300)
  void anyEncodedValueIsDecoded(@ForAll String value) {
    String encoded = URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20");

    assertThat(ConnectionUrl.parse("vm://a?data=" + encoded).settings().get(NodeSettings.DATA))
        .isEqualTo(value.strip());
  }

  @Property(seed = "3", tries = 3000)
  void anyTextIsEitherReadOrRefusedInOneLine(@ForAll("jumbles") String text) {
    Throwable failure = catchThrowable(() -> ConnectionUrl.parse(text));

    if (failure != null) {
      assertThat(failure)
          .isExactlyInstanceOf(IllegalArgumentException.class)
          .hasMessageNotContaining("\n");
    }
  }

  @Provide
  Arbitrary<String> hosts() {
    return Arbitraries.oneOf(
        Arbitraries.strings().alpha().numeric().withChars(".-_").ofMinLength(1).ofMaxLength(40),
        Arbitraries.of("::", "::1", "2001:db8::7", "::ffff:127.0.0.1", "fe80::1%ib0"));
  }

  @Provide
  Arbitrary<String> jumbles() {
    Arbitrary<String> rest =
        Arbitraries.of("weft:// a 1 99999999999 : / [ ] ( ) , ? & ; = % %0a @ \n listen".split(" "))
            .list()
            .ofMaxSize(8)
            .map(parts -> String.join("", parts));
    return Arbitraries.of("", "weft://", "(tcp://a,", "vm://a?", "vm://a?ringSize=")
        .flatMap(start -> rest.map(start::concat));
  }
}
