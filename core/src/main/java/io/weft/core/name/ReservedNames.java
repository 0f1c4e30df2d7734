package io.weft.core.name;

import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The names by which other brokers offer a service that Weft does not have. */
final class ReservedNames {
  private static final String MONITOR = "Use weft stat, the metrics or JMX";

  private record Service(Pattern names, String description) {
    Service(String names, String description) {
      this(Pattern.compile(names, Pattern.DOTALL), description);
    }
  }

  private static final List<Service> SERVICES =
      List.of(
          new Service("ActiveMQ\\.Advisory\\..*", "ActiveMQ Classic's advisory topics. " + MONITOR),
          new Service(
              "ActiveMQ\\.Statistics\\..*", "ActiveMQ Classic's statistics by message. " + MONITOR),
          new Service(
              "ActiveMQ\\.Scheduler\\.Management",
              "ActiveMQ Classic's management of schedules by message. Use weft browse and weft purge"),
          new Service("ActiveMQ\\.Agent", "ActiveMQ Classic's command agent. Use the weft command"),
          new Service(
              "(jms\\.queue\\.)?activemq\\.management",
              "Artemis's management by message. Use the weft command"),
          new Service(
              "(jms\\.topic\\.)?activemq\\.notifications", "Artemis's notifications. " + MONITOR),
          new Service(
              "SYSTEM\\.ADMIN\\..*|\\$SYS/.*",
              "IBM MQ's commands and events. Use the weft command"));

  private ReservedNames() {}

  /** The service that a name asks for, and what to use instead. */
  static Optional<String> serviceOf(String name) {
    return SERVICES.stream()
        .filter(each -> each.names().matcher(name).matches())
        .map(Service::description)
        .findFirst();
  }
}
