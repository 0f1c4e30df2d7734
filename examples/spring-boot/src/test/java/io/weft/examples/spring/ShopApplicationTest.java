package io.weft.examples.spring;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import org.junit.jupiter.api.Test;

class ShopApplicationTest {
  @Test
  void theOrderIsConfirmedWithTheStarterAsTheOnlyDependency() {
    ByteArrayOutputStream output = new ByteArrayOutputStream();
    PrintStream original = System.out;
    System.setOut(new PrintStream(output));
    try {
      ShopApplication.main(new String[0]);
    } finally {
      System.setOut(original);
    }

    assertThat(output.toString()).contains("Embedded the node", "Confirmed: one loom");
  }
}
