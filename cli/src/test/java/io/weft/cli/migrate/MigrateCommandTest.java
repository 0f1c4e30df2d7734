package io.weft.cli.migrate;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.cli.Weft;
import io.weft.cli.config.SettingNames;
import io.weft.core.message.Address;
import io.weft.core.message.Wildcard;
import io.weft.core.settings.LimitSettings;
import io.weft.core.settings.NodeSettings;
import io.weft.core.settings.TlsSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MigrateCommandTest {
  @TempDir Path work;

  private static String acceptor(String url) {
    return "<acceptors><acceptor name='main'>" + url + "</acceptor></acceptors>";
  }

  @Test
  void aNodeWithoutUsersPassesItsCheckAndStaysOnLoopback() throws IOException {
    Migrated result = Migrated.artemis(work, acceptor("tcp://0.0.0.0:61620?connectionsAllowed=50"));

    new Weft()
        .run("node", "--check", "--config", result.folder().resolve("weft.conf").toString())
        .success();
    assertThat(result.config().address()).isEqualTo(new InetSocketAddress("127.0.0.1", 61620));
    assertThat(result.get(LimitSettings.MAX_CONNECTIONS)).isEqualTo(50);
    assertThat(result.report()).contains("in.xml:2: acceptor \"main\": The node has no users");
  }

  @Test
  void nothingIsOverwrittenUnlessAsked() throws IOException {
    Path users =
        Files.writeString(Files.createDirectory(work.resolve("out")).resolve("users"), "mine");

    assertThat(Migrated.run(work, "<broker/>").failure(1))
        .contains("users\" exists", "--overwrite");
    assertThat(work.resolve("out").toFile().list()).containsExactly("users");
    assertThat(users).hasContent("mine");

    Migrated.of(work, "<broker/>", "--overwrite");
    assertThat(work.resolve("out").toFile().list())
        .containsExactlyInAnyOrder("weft.conf", "policies.conf", "users");
  }

  @Test
  void whatIsNotCarriedOverIsReportedWithItsLineOrSummedUpAsTuning() throws IOException {
    String report =
        Migrated.of(
                work,
                """
                <broker useJmx='false' colour='red' destinationPolicy='#shared'>
                  <networkConnectors><networkConnector uri='static:(tcp://b:1)'/></networkConnectors>
                  <destinations><queue physicalName='a' flavour='mint'/></destinations>
                  <teleporter/>
                  <persistenceAdapter><kahaDB indexCacheSize='5'/></persistenceAdapter>
                </broker>""")
            .report();

    assertThat(report)
        .contains(
            "in.xml:1: colour: This command does not know it",
            "in.xml:1: destinationPolicy: A reference to a bean is not followed",
            "in.xml:2: networkConnectors: Weft's nodes do not pass messages",
            "in.xml:3: flavour of queue \"a\": This command does not know it",
            "in.xml:4: teleporter: This command does not know it",
            "Left out as tuning or boilerplate: useJmx, indexCacheSize.");
  }

  @Test
  void aPlaceholderTakesTheGivenValueOrItsDefaultOrIsReported() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            acceptor("tcp://localhost:${port:1}?connectionsAllowed=${most:7}")
                + "<global-max-size>${heap}</global-max-size>",
            "-Dport=61700");

    assertThat(result.get(SettingNames.PORT)).isEqualTo(61700);
    assertThat(result.get(LimitSettings.MAX_CONNECTIONS)).isEqualTo(7);
    assertThat(result.get(NodeSettings.MEMORY_LIMIT)).isZero();
    assertThat(result.report())
        .contains("-D most=VALUE", "-D heap=VALUE")
        .doesNotContain("-D port");
  }

  @Test
  void onlyLocalFilesAreIncludedAndNoneTwice() throws IOException {
    Files.writeString(
        work.resolve("part.xml"), "<addresses>\n<address name='news' odd='1'/></addresses>");

    Migrated result =
        Migrated.artemis(
            work,
            """
            <xi:include href='part.xml'/>
            <xi:include href='in.xml'/>
            <xi:include href='http://127.0.0.1:1/a.xml'/>
            <xi:include href='${etc}/a.xml'/>
            <xi:include href='gone.xml'/>""");

    assertThat(result.policies().declared())
        .containsExactly(new Address(Address.Kind.TOPIC, "news"));
    assertThat(result.report())
        .contains(
            "part.xml:2: odd",
            "included already",
            "only a whole local XML file",
            "-D etc=VALUE",
            "There is no file");
  }

  @Test
  void theConnectorWithTlsIsChosenAndItsPasswordsAreNotPrinted() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            """
            <acceptors>
              <acceptor name='plain'>tcp://localhost:1</acceptor>
              <acceptor name='odd'>tcp://ann:hunter1@localhost:3</acceptor>
              <acceptor name='tls'>tcp://localhost:2?sslEnabled=true;needClientAuth=true;keyStorePath=k.p12;keyStorePassword=hunter%232;trustStorePassword=ENC(hunter3)</acceptor>
            </acceptors>
            <cluster-password>hunter4</cluster-password>""");

    assertThat(result.get(SettingNames.PORT)).isEqualTo(2);
    assertThat(result.get(TlsSettings.SSL_ENABLED)).isTrue();
    assertThat(result.get(TlsSettings.NEED_CLIENT_AUTH)).isTrue();
    assertThat(result.get(TlsSettings.KEYS.path())).isEqualTo(work.resolve("k.p12").toString());
    assertThat(result.get(TlsSettings.KEYS.password())).isEqualTo("hunter#2");
    assertThat(Files.getPosixFilePermissions(result.folder().resolve("weft.conf")))
        .containsOnly(PosixFilePermission.OWNER_READ, PosixFilePermission.OWNER_WRITE);
    assertThat(result.report())
        .contains("A node has one port", "Set trustStorePassword")
        .doesNotContain("hunter");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          <broker password="a&hunter2"/>               | line 1: this is not well-formed XML
          <!DOCTYPE a [<!ENTITY b SYSTEM "c">]><core/> | a DOCTYPE is not read
          <broker><server configuration="x"/></broker> | has neither the <broker>
          hunter=2                                     | not well-formed
          """)
  void aFileThatIsNoBrokersIsRefused(String xml, String reason) throws IOException {
    assertThat(Migrated.run(work, xml).failure(1)).contains(reason).doesNotContain("hunter");
    assertThat(work.resolve("out")).doesNotExist();
  }

  @Test
  void aValueThatWeftRefusesIsReportedAndTheRestStillLoads() throws IOException {
    Migrated result =
        Migrated.artemis(
            work,
            """
            <global-max-size>lots</global-max-size>
            <addresses><address name='a,b'/><address name='c&#10;[#]'/>
            <address name='q'><anycast><queue name='q'><filter string='x ='/></queue></anycast></address></addresses>""");

    assertThat(result.policies().declared()).containsExactly(new Address(Address.Kind.QUEUE, "q"));
    assertThat(result.report())
        .contains(
            "It is not a size",
            "address \"a,b\": Weft refuses",
            "a section cannot have the name",
            "a valid selector");
  }

  @Test
  void scopesOverlapExactlyIfSomeNameIsInBoth() {
    List<String> patterns = sequences(3, "a", "b", "*", "#");
    List<String> names = sequences(6, "a", "b");
    Map<String, List<String>> matched = new HashMap<>();
    patterns.forEach(
        each -> matched.put(each, names.stream().filter(new Wildcard(each)::matches).toList()));

    matched.forEach(
        (left, ofLeft) ->
            matched.forEach(
                (right, ofRight) ->
                    assertThat(Scope.queue(left).overlaps(Scope.queue(right)))
                        .as("%s and %s", left, right)
                        .isEqualTo(!Collections.disjoint(ofLeft, ofRight))));
  }

  private static List<String> sequences(int longest, String... words) {
    List<String> all = new ArrayList<>(List.of(words));
    if (longest > 1) {
      sequences(longest - 1, words)
          .forEach(rest -> Stream.of(words).forEach(word -> all.add(word + "." + rest)));
    }
    return all;
  }
}
