package io.weft.jms.jndi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.weft.core.message.Address;
import io.weft.jms.WeftConnectionFactory;
import io.weft.jms.destination.WeftDestination;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.net.URL;
import java.util.List;
import javax.naming.ConfigurationException;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import javax.naming.spi.NamingManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class ReferenceTest {
  private static final String URL = "vm://a?jms.password=hunter2";

  private static Object resolved(Reference reference) throws Exception {
    return NamingManager.getObjectInstance(copied(reference), null, null, null);
  }

  private static Object copied(Object original) throws Exception {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
      out.writeObject(original);
    }
    return new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject();
  }

  @Test
  void aFactorySurvivesSerializationAndAReference() throws Exception {
    WeftConnectionFactory factory = new WeftConnectionFactory(URL, "ann", "hunter2");
    factory.setClientID("till");

    for (Object copy : List.of(copied(factory), resolved(factory.getReference()))) {
      assertThat(copy).extracting("url", "user").containsExactly(URL, "ann");
      try (Connection connection = ((ConnectionFactory) copy).createConnection()) {
        assertThat(connection.getClientID()).isEqualTo("till");
        assertThat(copy + " " + connection).doesNotContain("hunter2");
      }
    }
    assertThat(factory.getReference().toString()).doesNotContain("hunter2");
  }

  @ParameterizedTest
  @EnumSource
  void aDestinationSurvivesSerializationAndAReference(Address.Kind kind) throws Exception {
    WeftDestination destination = WeftDestination.of(new Address(kind, " a?b=c "), null);

    assertThat(copied(destination)).isEqualTo(destination);
    assertThat(resolved(destination.getReference()))
        .isEqualTo(destination)
        .hasSameClassAs(destination);
  }

  @ParameterizedTest
  @CsvSource({
    "jakarta.jms.Queue, name, physicalName",
    "java.lang.String, physicalName, type must be"
  })
  void aReferenceThatSaysTooLittleIsRefused(String type, String attribute, String cause) {
    Reference reference =
        new Reference(
            type, new StringRefAddr(attribute, "a"), WeftObjectFactory.class.getName(), null);

    assertThatThrownBy(() -> resolved(reference))
        .isInstanceOf(ConfigurationException.class)
        .hasMessageContaining(cause);
  }
}
