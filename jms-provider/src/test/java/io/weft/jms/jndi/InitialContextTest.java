package io.weft.jms.jndi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.destination.WeftQueue;
import io.weft.jms.destination.WeftTopic;
import jakarta.jms.XAConnectionFactory;
import java.io.ByteArrayInputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import javax.naming.CompositeName;
import javax.naming.ConfigurationException;
import javax.naming.Context;
import javax.naming.InitialContext;
import javax.naming.NameClassPair;
import javax.naming.NameNotFoundException;
import javax.naming.NamingException;
import javax.naming.OperationNotSupportedException;
import javax.naming.Reference;
import javax.naming.Referenceable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InitialContextTest {
  private static final String FIRST_LINES =
      "# Names\njava.naming.factory.initial = " + WeftInitialContextFactory.class.getName() + "\n";

  /** Reads a UTF-8 file as the JDK reads jndi.properties. */
  private static Context read(String file) throws Exception {
    Properties entries = new Properties();
    entries.load(new ByteArrayInputStream(file.getBytes(StandardCharsets.UTF_8)));
    return new InitialContext(entries);
  }

  private static Context context(String... lines) throws Exception {
    return read(FIRST_LINES + String.join("\n", lines));
  }

  private static WeftConnectionFactory factory(Context context, String name)
      throws NamingException {
    return (WeftConnectionFactory) context.lookup(name);
  }

  @Test
  void artemisAndQpidNameEachFactoryWithItsUrl() throws Exception {
    Context context = context("connectionFactory.jms/a=tcp://a:1", "connectionfactory.b=tcp://b:2");

    assertThat(factory(context, "jms/a").getUrl()).isEqualTo("tcp://a:1");
    assertThat(factory(context, "b").getUrl()).isEqualTo("tcp://b:2");
    assertThatThrownBy(() -> context.lookup("ConnectionFactory"))
        .isInstanceOf(NameNotFoundException.class);
  }

  @Test
  void classicListsItsFactoriesAndGivesThemProperties() throws Exception {
    Context context =
        context(
            "java.naming.provider.url=tcp://shared:1",
            "connectionFactoryNames = one, two",
            "userName=ann",
            "trustAllPackages=false",
            "trustedPackages=com.example",
            "connection.one.clientID=till",
            "connection.one.xa=true",
            "connection.two.brokerURL=failover:(tcp://own:2)",
            "connection.two.userName=bo");

    assertThat(factory(context, "one"))
        .extracting("url", "user", "clientID")
        .containsExactly("tcp://shared:1", "ann", "till");
    assertThat(factory(context, "two"))
        .extracting("url", "user", "clientID")
        .containsExactly("failover:(tcp://own:2)", "bo", null);
  }

  @Test
  void qpidHasDefaultsPropertiesAndVariables() throws Exception {
    Context context =
        context(
            "node=a",
            "connectionfactory.one=weft://${node}:${absent.port:-9}",
            "connectionfactory.two=",
            "default.connectionfactory.username=ann",
            "property.connectionfactory.two.clientID=${user.name}");

    assertThat(factory(context, "one"))
        .extracting("url", "user")
        .containsExactly("weft://a:9", "ann");
    assertThat(factory(context, "two").getClientID()).isEqualTo(System.getProperty("user.name"));
  }

  @Test
  void theProviderUrlMayNameAFileOfEntries(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("my names.properties"), "\uFEFFqueue.a=b");

    for (String location : List.of(file.toString().replace('\\', '/'), file.toUri().toString())) {
      assertThat(context("java.naming.provider.url=" + location).lookup("a"))
          .isEqualTo(WeftQueue.named("b"));
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "ConnectionFactory",
        "QueueConnectionFactory",
        "TopicConnectionFactory",
        "XAConnectionFactory"
      })
  void theDefaultFactoriesUseTheProviderUrlOrElseThisHost(String name) throws Exception {
    assertThat(context("java.naming.provider.url=vm://0").lookup(name))
        .isInstanceOf(XAConnectionFactory.class)
        .hasFieldOrPropertyWithValue("url", "vm://0");
    assertThat(factory(context("java.naming.provider.url=  "), name).getUrl())
        .isEqualTo("weft://localhost:7650");
    assertThat(factory(context(), name).getUrl()).isEqualTo("weft://localhost:7650");
  }

  @Test
  void aFactorysPropertiesAreItsAloneAndNoDefaultLeadsElsewhere() throws Exception {
    Context context =
        context(
            "connectionFactoryNames=a, A, a.b",
            "connection.a.brokerURL=tcp://remote:1",
            "connection.a.b.clientID=till",
            "user=ann",
            "userFile=${absent}");

    assertThat(factory(context, "a"))
        .extracting("url", "user", "clientID")
        .containsExactly("tcp://remote:1", "ann", null);
    assertThat(factory(context, "A").getUrl()).doesNotContain("remote");
    assertThat(factory(context, "a.b").getClientID()).isEqualTo("till");
    assertThatThrownBy(() -> context.lookup("ConnectionFactory"))
        .isInstanceOf(NameNotFoundException.class);
  }

  @Test
  void theStandardPrincipalIsTheUser() throws Exception {
    assertThat(
            factory(context("java.naming.security.principal=ann"), "ConnectionFactory").getUser())
        .isEqualTo("ann");
  }

  @Test
  void destinationsAreNamedOrDynamic() throws Exception {
    Context context = context("queue.in/a=A", "topic.b=B.#", "queue.c=C?consumer.prefetchSize=10");

    assertThat(context.lookup("in/a")).isEqualTo(WeftQueue.named("A"));
    assertThat(context.lookup("b")).isEqualTo(WeftTopic.named("B.#"));
    assertThat(context.lookup("c")).isEqualTo(WeftQueue.named("C?consumer.prefetchSize=10"));
    assertThat(context.lookup("dynamicQueues/d?exclusive=true"))
        .isEqualTo(WeftQueue.named("d?exclusive=true"));
    assertThat(context.lookup(new CompositeName("dynamicQueues/queue:///A, B")))
        .isEqualTo(WeftQueue.named("queue:///A, B"));
    assertThat(context.lookup("dynamicQueues/e?last-value=true"))
        .isEqualTo(WeftQueue.named("e?last-value=true"));
    assertThat(context.lookup("dynamicQueues/x/y")).isEqualTo(WeftQueue.named("x/y"));
    assertThat(context.lookup(new CompositeName("dynamicTopics/it's")))
        .isEqualTo(WeftTopic.named("it's"));
    assertThat(((Context) context.lookup("dynamicTopics")).lookup("z"))
        .isEqualTo(WeftTopic.named("z"));
  }

  @Test
  void namesWithSlashesFormSubcontextsThatCanBeListed() throws Exception {
    Context context = context("connectionFactory.f=vm://a", "queue.jms/a=A", "queue.jms/deep/b=B");

    assertThat(((Context) context.lookup("jms")).lookup("deep/b")).isEqualTo(WeftQueue.named("B"));
    assertThat(Collections.list(context.list("")))
        .extracting(NameClassPair::getName)
        .containsExactly("f", "jms");
    assertThat(Collections.list(context.listBindings("jms")))
        .extracting(NameClassPair::getName)
        .containsExactly("a", "deep");
    assertThatThrownBy(() -> context.bind("x", "y"))
        .isInstanceOf(OperationNotSupportedException.class);
  }

  @Test
  void aFileFromAWindowsEditorWorks() throws Exception {
    Context context =
        read(
            "\uFEFFqueue.größe = Größe \t\r\n"
                + FIRST_LINES.replace("\n", "\r\n")
                + "ConnectionFactory.f = TCP://[::1]:7 \r\n");

    assertThat(context.lookup("größe")).isEqualTo(WeftQueue.named("Größe"));
    assertThat(factory(context, "f")).hasToString("WeftConnectionFactory[tcp://[::1]:7]");
  }

  @Test
  void latinOneAndEscapesStayAsTheyAre() throws Exception {
    assertThat(context("queue.a=Gr\\u00f6\\u00dfe").lookup("a"))
        .isEqualTo(WeftQueue.named("Größe"));
    assertThat(context("queue.a=\\u6ce8\\u6587").lookup("a")).isEqualTo(WeftQueue.named("注文"));
  }

  @Test
  void aMissingNameGetsASuggestion() {
    assertThatThrownBy(() -> context("queue.orders=o").lookup("order"))
        .isInstanceOf(NameNotFoundException.class)
        .hasMessageContaining("did you mean \"orders\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "connectionFactory.f=tcp://a?password=hunter2&sslEnabled=maybe | factory \"f\" cannot be used",
        "java.naming.provider.url=amqps://a?password=hunter2 | TLS",
        "connection.ConnectionFactory.trustStorePassword=hunter2 | TLS is not on",
        "java.naming.security.protocol=kerberos | must be ssl",
        "connectionFactory.f=tcp://a?password=${hunter2} | \"connectionFactory.f\" uses a ${variable}",
        "sslEnabled=true%keyStoreKeyPassword=hunter2 | about security",
        "trustStore=client.ts | TLS is not on",
        "queue.a= | \"queue.a\" cannot be used",
        "queue.a=x%topic.a=y | Two entries",
        "java.naming.provider.url=absent.properties | The file that",
      })
  void aBadEntryIsNamedButNoPasswordIs(String lines, String cause) {
    assertThatThrownBy(() -> context(lines.split("%")))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContaining(cause)
        .satisfies(failure -> assertThat(failure.toString()).doesNotContain("hunter2"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"sslEnabled=true", "java.naming.security.protocol=SSL"})
  void anEntryTurnsTlsOnForEveryFactory(String entry) throws Exception {
    Object factory = context(entry, "trustStore=client.ts").lookup("ConnectionFactory");

    Reference options = ((Referenceable) factory).getReference();
    assertThat(options.get("sslEnabled").getContent()).isEqualTo("true");
    assertThat(options.get("trustStore").getContent()).isEqualTo("client.ts");
  }
}
