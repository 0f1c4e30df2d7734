package io.weft.jms.destination;

import static org.assertj.core.api.Assertions.assertThat;

import io.weft.core.message.Address;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ReceivedDestinationsTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "q a | q a | q a",
        "q a?priority=3 | q a | q a",
        "q a?consumer.exclusive=true | q a?consumer.exclusive=true | q a",
        "q queue:///a | q a | q a",
        "q topic://a | t a | t a",
        "q a,b | q b?consumer.priority=1 | q b",
        "q a,topic://a | t a | t a",
        "q x.a,y.b | q y.> | q y.b",
        "q a,b | q b,c | q b",
        "q x.a,x.b | q x.* | q x.a,x.b",
        "q a,b | q a,b | q a,b",
        "q a, | q a, | q a,",
        "q a,b | q DLQ | q a,b",
        "t VirtualTopic.X | q Consumer.A.VirtualTopic.X | q Consumer.A.VirtualTopic.X",
        "t VirtualTopic.X,b | q Consumer.A.VirtualTopic.X | q Consumer.A.VirtualTopic.X",
        "t VirtualTopic.X | t VirtualTopic.X | t VirtualTopic.X",
        "t VirtualTopic.X | q DLQ | t VirtualTopic.X",
        "t a,b | t a::one | t a",
        "q a::b | q b | q a::b",
        "q a?b=c | q a?b=c | q a?b=c"
      })
  void aMessageShowsTheDestinationThatItsConsumerTookItFrom(
      String sent, String consumed, String shown) {
    ReceivedDestinations destinations = new ReceivedDestinations(address(consumed));
    destinations.apply(address("q earlier,message"));

    assertThat(destinations.apply(address(sent))).isEqualTo(address(shown));
  }

  private static Address address(String text) {
    return new Address(
        text.startsWith("t") ? Address.Kind.TOPIC : Address.Kind.QUEUE, text.substring(2));
  }
}
