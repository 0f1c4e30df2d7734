package io.weft.core.settings;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;

/** The settings that make {@code weft node} one replica of a group. */
public final class ReplicaSettings {
  public static final Setting<String> NAME =
      new Setting<>(
          "name",
          "",
          "Which of the replicas this node is.",
          text -> text.isEmpty() ? text : ReplicaList.name(text));

  public static final Setting<ReplicaList> REPLICAS =
      new Setting<>(
          "replicas",
          "",
          "The group's replicas and the ports on which they talk to each other, as in a=HOST:PORT,b=HOST:PORT,c=HOST:PORT. A replica that has joined remembers them.",
          ReplicaList::parse);

  public static final Setting<String> SECRET =
      Setting.secret(
          "replicaSecret",
          "What the replicas prove to each other that they know: 16 or more random characters.");

  public static final Setting<String> ADVERTISE =
      new Setting<>(
          "advertise",
          "",
          "The HOST or HOST:PORT at which clients reach this replica, to which the others send them. By default its host in replicas, and its port.",
          ReplicaSettings::advertised);

  public static final Setting<String> ALTERNATE_SECRET =
      Setting.secret(
          "replicaAlternateSecret",
          "A second secret that this replica accepts from the others, while replicaSecret is being changed.");

  public static final Setting<Instant> SECRET_OPTIONAL_UNTIL =
      new Setting<>(
          "replicaSecretOptionalUntil",
          "",
          "A time, at most a day ahead, until which replicas without a secret are accepted, while a group gets its first.",
          ReplicaSettings::time);

  public static final Setting<Boolean> ALLOW_PLAIN =
      Setting.flag(
          "allowPlainReplicas",
          "false",
          "With sslEnabled, talks without TLS to a replica that has none, while TLS is being turned on or off.");

  public static final Setting<Long> ELECTION_TIMEOUT =
      Setting.number(
          "electionTimeout",
          "400",
          100,
          60_000,
          "Milliseconds without a leader after which a replica may stand for election; it waits up to twice as long.");

  public static final Setting<Long> LOG_SIZE =
      Setting.size(
          "replicaLogSize",
          "256MiB",
          1 << 20,
          1L << 40,
          "How much of the latest changes a replica keeps. One that has missed more gets a snapshot.");

  public static final Setting<Long> COPIES =
      Setting.number(
          "copies",
          "3",
          1,
          ReplicaList.MOST - 2,
          "On how many machines each of several partitions lives. It is read when a group first gets several; weft replica copies changes it later.");

  public static final Setting<Long> MOVE_RATE =
      Setting.size(
          "replicaMoveRate",
          "64MiB",
          4 << 20,
          1L << 40,
          "The bytes a second at which this machine sends a partition to a machine that is to hold it; more only to catch up with a busy one.");

  public static final List<Setting<?>> ALL =
      List.of(
          NAME,
          REPLICAS,
          ADVERTISE,
          SECRET,
          ALTERNATE_SECRET,
          SECRET_OPTIONAL_UNTIL,
          ALLOW_PLAIN,
          ELECTION_TIMEOUT,
          LOG_SIZE,
          COPIES,
          MOVE_RATE);

  private ReplicaSettings() {}

  private static Instant time(String text) {
    try {
      return text.isEmpty() ? Instant.EPOCH : OffsetDateTime.parse(text).toInstant();
    } catch (DateTimeParseException e) {
      throw new IllegalArgumentException(
          "a time with its zone, such as 2030-01-31T18:00Z or 2030-01-31T19:00+01:00", e);
    }
  }

  private static String advertised(String text) {
    if (text.isEmpty()) {
      return text;
    }
    Setting.require(!text.contains("//"), "HOST or HOST:PORT, with no scheme");
    Setting.require(!text.strip().matches("\\d+"), "HOST or HOST:PORT, and not a port alone");
    Endpoint address;
    try {
      address = Endpoint.parse("tcp", text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("HOST or HOST:PORT (" + e.getMessage() + ")", e);
    }
    Setting.require(
        !address.isWildcard() && address.port() > 0, "an address that clients can connect to");
    return text.strip();
  }

  public static boolean wantsReplica(Settings settings) {
    return !settings.get(NAME).isEmpty()
        || settings.get(REPLICAS).size() > 0
        || !settings.get(ADVERTISE).isEmpty();
  }
}
